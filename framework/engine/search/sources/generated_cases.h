#pragma once

#include <mutex>

#include "framework/engine/generate/generator.h"
#include "framework/engine/record/campaign.h"
#include "framework/engine/search/case_source.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {

struct GenerationOptions {
  Number seed = 0;
  std::optional<Number> cases;  // per target
  TimeBudget time;
  std::vector<std::string> io_methods;
  std::string mutant;
  Shard shard;
  bool guided = false;  // some batches vary a case that reached a new mix of stream states
  bool skips_openings = false;

  // A target for which this holds gets more of the time, and may go on for `overtime`.
  std::function<bool(const Target&)> has_gaps;
  Seconds overtime{};
};

// Hands out batches so that every target gets its share of the time, until a limit is reached.
class GeneratedCases : public CaseSource {
 public:
  GeneratedCases(const Targets& targets, GenerationOptions options, SearchPositions start = {});

  std::unique_ptr<Batch> next_batch(int worker) override;
  void drop(const Target& target) override;
  SearchPositions positions() override;

 private:
  class GeneratedBatch;
  struct TargetProgress {
    const Target* target;
    Generator generator;
    SearchPosition position;
    std::set<Number> running;  // batches
    double seconds = 0;
    bool started = false;
    bool dropped = false;
    bool has_gaps = false;
  };

  [[nodiscard]] bool is_within_cases(const TargetProgress& progress, Number batch,
                                     Number place) const;
  [[nodiscard]] bool has_time_for(const TargetProgress& progress) const;
  [[nodiscard]] Number index_among_shards(Number index) const;
  [[nodiscard]] std::optional<Number> next_index(const TargetProgress& progress) const;
  [[nodiscard]] std::optional<Case> parent_for(const TargetProgress& progress, Number index) const;

  GenerationOptions options_;
  std::map<int, std::uint64_t> server_keys_;  // of each worker's last batch
  std::mutex mutex_;
  std::vector<TargetProgress> targets_;
};

}  // namespace streamcheck
