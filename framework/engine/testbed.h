#pragma once

#include <atomic>

#include "framework/engine/calibration.h"
#include "framework/engine/judge.h"
#include "framework/engine/known_bugs.h"
#include "framework/engine/ledger.h"

namespace streamcheck {

struct TestbedOptions {
  Properties properties;
  std::vector<SavedCase> corpus;
  std::filesystem::path out;
  int jobs = 1;
  bool fail_fast = false;
  int confirming_replays = 0;  // of each new finding's smallest case
};

// What the workers of one command share.
class Testbed {
 public:
  Testbed(Servers servers, TestbedOptions options, Summary start);

  // Runs `work` in each worker's thread, and `tick` in this one a few times a second. An
  // interruption stops the workers and is noted in the summary.
  void run_workers(const std::function<void(Runner&)>& work, const std::function<void()>& tick);

  // Calibrates the target on first use.
  const Calibration& calibration_of(const Target& target, Runner& runner);
  // Gives nothing if the target is skipped.
  std::optional<Sides> sides_of(const Target& target, Runner& runner);

  [[nodiscard]] const KnownBugs& known_bugs() const { return known_bugs_; }

  [[nodiscard]] const Servers& servers() const { return servers_; }
  [[nodiscard]] const TestbedOptions& options() const { return options_; }
  [[nodiscard]] const std::map<CodeLocation, bool>& callbacks() const { return callbacks_; }
  Ledger& ledger() { return ledger_; }

  void stop() { stopping_ = true; }
  [[nodiscard]] bool stopping() const { return stopping_; }

  [[nodiscard]] bool is_campaign() const { return options_.confirming_replays > 0; }
  // Called by a worker when the ledger has a new finding, and again when that is complete.
  std::function<void()> on_finding;
  std::chrono::seconds shrink_time{9};

 private:
  struct Calibrated {
    std::mutex mutex;
    std::optional<Calibration> result;
  };

  void work_with_own_runner(const std::function<void(Runner&)>& work);

  Servers servers_;
  TestbedOptions options_;
  KnownBugs known_bugs_;
  Ledger ledger_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::map<const Target*, Calibrated> calibrations_;
  std::map<CodeLocation, bool> callbacks_;
};

}  // namespace streamcheck
