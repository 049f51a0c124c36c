#include "framework/engine/search/sources/fault_plan_cases.h"

#include <utility>

#include "framework/engine/generate/call_plans.h"
#include "framework/engine/generate/fault_plans.h"
#include "framework/engine/generate/fault_sweep.h"
#include "framework/engine/generate/schedules.h"
#include "framework/evidence/runs.h"
#include "framework/model/stable_hash.h"
#include "framework/schema/actors.h"
#include "framework/schema/address.h"

namespace streamcheck {
namespace {

// The legacy side has no look-ahead for a fault to meet, so a sample of the plans is enough there.
constexpr std::size_t plans_per_faulted_legacy_run = 8;

class FaultPlanBatch : public Batch {
 public:
  FaultPlanBatch(std::unique_ptr<Batch> inner, bool sweeps)
      : Batch(inner->target()), inner_(std::move(inner)), sweeps_(sweeps) {}

  std::optional<SourcedCase> next_case(const SideChoice& choice) override {
    while (next_plan_ < plans_.size() && inner_->has_time()) {
      SourcedCase planned{.tested = base_->execution->tested,
                          .clean_runs = &*base_->execution,
                          .counts_as_a_case = is_sweep_};
      planned.tested.faults = plans_[next_plan_++];
      if (!inner_->is_worth_a_run(planned)) continue;
      planned.faults_legacy = is_sweep_ || ++plans_given_ % plans_per_faulted_legacy_run == 0;
      return planned;
    }
    if (next_schedule_ < schedules_.size() && inner_->has_time()) {
      const Case& tested = schedules_[next_schedule_++];
      // A target's expectation allows for its writers, so those make another script.
      const bool has_other_script = std::ranges::count(script_with_actors(tested, target()).actors,
                                                       Role::writes, &ActorScript::role) > 0;
      return SourcedCase{.tested = tested,
                         .clean_runs = has_other_script ? nullptr : &*base_->execution,
                         .faults_legacy = ++plans_given_ % plans_per_faulted_legacy_run == 0,
                         .counts_as_a_case = false,
                         .counts_as_concurrent = !case_has_met_};
    }
    // Only now, so that a resumed campaign runs again a case whose plans were cut short.
    if (base_) inner_->take_result(*std::exchange(base_, std::nullopt));
    plans_.clear();
    schedules_.clear();
    choice_ = &choice;
    std::optional<SourcedCase> sourced = inner_->next_case(choice);
    least_plans_ = sourced ? sourced->least_plans : 0;
    return sourced;
  }

  void take_result(const JudgedCase& judged) override {
    if (!base_) {
      base_ = judged;
      next_plan_ = next_schedule_ = 0;
      case_has_met_ = false;
      // Faults change the look-ahead, and with it a wrong result, which they would be blamed for.
      const bool has_wrong_rows =
          std::ranges::any_of(judged.judgement.failures, [](const Failure& failure) {
            return failure.is_a_difference && failure.property == "same-result";
          });
      if (judged.execution && !is_inconclusive(judged.execution->streamified.clean) &&
          !has_wrong_rows)
        draw_plans(*judged.execution, inner_->plans_for(*judged.execution));
    } else if (judged.execution && judged.execution->streamified.faulted) {
      for (const std::string& kind :
           names_of_kinds(fired_kinds(*judged.execution->streamified.faulted)))
        ++fired_[kind];
      case_has_met_ |= backends_met(*judged.execution->streamified.faulted);
      batch_has_met_ |= case_has_met_;
    }
  }

 private:
  void draw_plans(const Execution& execution, Number wanted) {
    if (wanted == 0) return;
    if (sweeps_) {
      for (const Entry& fault : every_single_fault(execution, target())) plans_.push_back({fault});
    }
    is_sweep_ = !plans_.empty();
    if (is_sweep_) return;
    const Number count = std::max(affordable_plans(execution), least_plans_);
    plans_ = aimed_plans(execution, target(), std::max(count, wanted), fired_);
    add_call_plans(execution);
    const std::optional<Run>& faulted = execution.streamified.faulted;
    if (faulted && ran_a_changed_line(*faulted) && !ran_a_changed_line(execution.streamified.clean))
      plans_ = on_top_of(execution.tested.faults, plans_);
    const bool must_meet = least_plans_ > 0 && !batch_has_met_;
    const Number schedules = affordable_schedules(execution, count);
    schedules_ = aimed_schedules(execution, target(), *choice_,
                                 std::max<Number>(schedules, must_meet ? 1 : 0), must_meet);
  }

  // Most of these end the session or lose the fixture, so they are few.
  void add_call_plans(const Execution& execution) {
    constexpr Number plans_of_reads_for_each = 6;
    const Number due = plans_without_a_call_ + std::max<Number>(1, std::ssize(plans_));
    plans_without_a_call_ = due % plans_of_reads_for_each;
    const bool is_an_opening = least_plans_ > std::ssize(kinds_of_reads());
    std::vector<Entries> added =
        call_plans(execution, target(),
                   {is_an_opening ? 0 : due / plans_of_reads_for_each, is_an_opening, plans_});
    // A recovery takes as long as all the others, so one I/O method of each target begins with it.
    if (is_an_opening && stable_hash(target().name + execution.tested.io_method) % 3 != 0)
      std::erase_if(added, [](const Entries& plan) {
        return row_of(plan.back()).answer == faults::Answer::recovery;
      });
    plans_ += added;
  }

  std::unique_ptr<Batch> inner_;
  bool sweeps_;
  Counts fired_;  // in this batch, whose cases share a target and an I/O method
  bool batch_has_met_ = false;
  std::size_t plans_given_ = 0;
  Number plans_without_a_call_ = 3;
  const SideChoice* choice_ = nullptr;

  std::optional<JudgedCase> base_;
  Number least_plans_ = 0;
  bool is_sweep_ = false;
  std::vector<Entries> plans_;
  std::size_t next_plan_ = 0;
  std::vector<Case> schedules_;
  std::size_t next_schedule_ = 0;
  bool case_has_met_ = false;
};

}  // namespace

std::unique_ptr<Batch> FaultPlanCases::next_batch(int worker) {
  std::unique_ptr<Batch> batch = inner_.next_batch(worker);
  return batch ? std::make_unique<FaultPlanBatch>(std::move(batch), sweeps_) : nullptr;
}

}  // namespace streamcheck
