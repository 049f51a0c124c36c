// What the search asks of a source of cases. Those that exist are in sources/.
#pragma once

#include <memory>

#include "framework/engine/generate/fault_plans.h"
#include "framework/engine/record/campaign.h"
#include "framework/model/cases/target.h"
#include "framework/model/verdicts/judgement.h"
#include "framework/model/verdicts/sourced_case.h"

namespace streamcheck {

// With this many times its usual plans of faults, they take about half of a case's time.
inline constexpr double plenty_of_plans = 6;

// Cases of one target, which one worker takes in turn.
class Batch {
 public:
  explicit Batch(const Target& target) : target_(target) {}
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  virtual ~Batch() = default;

  [[nodiscard]] const Target& target() const { return target_; }

  virtual std::optional<SourcedCase> next_case(const SideChoice& choice) = 0;
  // Of the case that it gave last, once that is recorded.
  virtual void take_result(const JudgedCase& /*judged*/) {}

  // Its cases run with this, and are not recorded.
  [[nodiscard]] virtual const Breakage* breakage() const { return nullptr; }

  // For a source that adds cases to another's.
  [[nodiscard]] virtual bool has_time() const { return true; }
  virtual bool is_worth_a_run(const SourcedCase& /*planned*/) { return true; }
  virtual Number plans_for(const Execution& last) { return affordable_plans(last); }
  // Asked before each plan beyond those.
  virtual bool wants_spare_plans(const Execution& /*last*/) { return false; }

 private:
  const Target& target_;
};

// All workers call it at once.
class CaseSource {
 public:
  CaseSource() = default;
  CaseSource(const CaseSource&) = delete;
  CaseSource& operator=(const CaseSource&) = delete;
  virtual ~CaseSource() = default;

  // Gives null when there is nothing left for this worker.
  virtual std::unique_ptr<Batch> next_batch(int worker) = 0;
  // The target cannot run here.
  virtual void drop(const Target& /*target*/) {}
  // From here on, a later search runs every case that this one has not finished.
  virtual SearchPositions positions() { return {}; }
};

}  // namespace streamcheck
