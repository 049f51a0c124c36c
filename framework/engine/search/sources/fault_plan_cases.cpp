#include "framework/engine/search/sources/fault_plan_cases.h"

#include <deque>
#include <utility>

#include "framework/engine/generate/call_plans.h"
#include "framework/engine/generate/fault_plans.h"
#include "framework/engine/generate/fault_sweep.h"
#include "framework/engine/generate/schedules.h"
#include "framework/engine/record/tally.h"
#include "framework/evidence/runs.h"
#include "framework/model/stable_hash.h"
#include "framework/schema/actors.h"
#include "framework/schema/address.h"

namespace streamcheck {
namespace {

// The legacy side has no look-ahead for a fault to meet, so a sample of the plans is enough there.
constexpr std::size_t plans_per_faulted_legacy_run = 8;
constexpr Number most_spare_plans = 48;
constexpr Number failing_plans_per_lasting_one = 6;
constexpr Number usual_lasting_tries = 3;

class FaultPlanBatch : public Batch {
 public:
  FaultPlanBatch(std::unique_ptr<Batch> inner, bool sweeps)
      : Batch(inner->target()), inner_(std::move(inner)), sweeps_(sweeps) {}

  std::optional<SourcedCase> next_case(const SideChoice& choice) override {
    while (std::optional<SourcedCase> planned = next_plan()) {
      if (!inner_->is_worth_a_run(*planned)) continue;
      planned->faults_legacy = is_sweep_ || ++plans_given_ % plans_per_faulted_legacy_run == 0;
      return planned;
    }
    // Only now, so that a resumed campaign runs again a case whose plans were cut short.
    if (base_) inner_->take_result(*std::exchange(base_, std::nullopt));
    plans_.clear();
    spares_ = Spares::none;
    choice_ = &choice;
    std::optional<SourcedCase> sourced = inner_->next_case(choice);
    least_plans_ = sourced ? sourced->least_plans : 0;
    varied_from_ = sourced ? sourced->varied_from : nullptr;
    return sourced;
  }

  void take_result(const JudgedCase& judged) override {
    if (!base_) {
      base_ = judged;
      case_has_met_ = false;
      runs_of_plans_ = misses_of_plans_ = 0;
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
      runs_of_plans_ += new_runs_in(*judged.execution);
      misses_of_plans_ +=
          new_runs_in(*judged.execution) - new_runs_with_a_line_in(*judged.execution);
    }
  }

 private:
  std::optional<SourcedCase> next_plan() {
    if (!base_ || !base_->execution || !inner_->has_time()) return std::nullopt;
    const Execution& base = *base_->execution;
    const bool wants_spares = inner_->wants_spare_plans(base);
    if (wants_spares ? loses_the_patch_easily() : plans_.empty() || spares_ == Spares::drawn)
      return std::nullopt;
    if (plans_.empty() && spares_ == Spares::may_be_drawn) draw_spares(base);
    if (plans_.empty()) return std::nullopt;
    SourcedCase planned{.tested = std::move(plans_.front()),
                        .varied_from = varied_from_,
                        .planned_for = &base,
                        .reuses_clean_runs = true,
                        .is_spare = spares_ == Spares::drawn,
                        .counts_as_a_case = is_sweep_};
    plans_.pop_front();
    if (planned.tested.actors == base.tested.actors) return planned;
    planned.reuses_clean_runs = !has_a_writer(planned.tested);
    planned.counts_as_concurrent = !case_has_met_;
    return planned;
  }

  // As a case does that has run a changed line by chance.
  [[nodiscard]] bool loses_the_patch_easily() const {
    constexpr Number misses_forgiven = 2;
    constexpr Number runs_per_further_miss = 8;
    return misses_of_plans_ > misses_forgiven + runs_of_plans_ / runs_per_further_miss;
  }

  // A target's expectation allows for its writers, so those make another script, with clean runs
  // of its own.
  [[nodiscard]] bool has_a_writer(const Case& tested) const {
    return std::ranges::count(script_with_actors(tested, target()).actors, Role::writes,
                              &ActorScript::role) > 0;
  }

  void draw_plans(const Execution& execution, Number wanted) {
    if (wanted == 0) return;
    std::vector<Entries> plans;
    if (sweeps_) {
      for (const Entry& fault : every_single_fault(execution, target())) plans.push_back({fault});
    }
    is_sweep_ = !plans.empty();
    if (is_sweep_) return add_plans(execution, plans);
    const Number count = std::max(affordable_plans(execution), least_plans_);
    plans = aimed_plans(execution, target(), std::max(count, wanted), fired_);
    add_plans(execution, plans + plans_of_calls(execution, plans));
    const bool must_meet = least_plans_ > 0 && !batch_has_met_;
    const Number schedules =
        std::max<Number>(affordable_schedules(execution, count), must_meet ? 1 : 0);
    std::ranges::move(aimed_schedules(execution, target(), *choice_, schedules, must_meet),
                      std::back_inserter(plans_));
    drawn_ = {std::max(count, wanted), schedules};
    spares_ = Spares::may_be_drawn;
  }

  // The same draws go on where they left off. No kind comes first, since the one that has fired
  // least is likely the one that is being passed over.
  void draw_spares(const Execution& execution) {
    const auto beyond = [](Number first, auto drawn) {
      drawn.erase(drawn.begin(), drawn.begin() + std::min(first, std::ssize(drawn)));
      return drawn;
    };
    const auto [plans, schedules] = drawn_;
    const Number spare_plans =
        std::min(most_spare_plans, affordable_plans(execution, most_spare_plans));
    for (Case& scheduled : beyond(
             schedules, aimed_schedules(
                            execution, target(), *choice_,
                            schedules + affordable_schedules(execution, spare_plans / 3), false))) {
      if (!has_a_writer(scheduled)) plans_.push_back(std::move(scheduled));
    }
    add_plans(execution, beyond(plans, aimed_plans(execution, target(), plans + spare_plans, {})));
    spares_ = Spares::drawn;
  }

  void add_plans(const Execution& execution, const std::vector<Entries>& plans) {
    const std::optional<Run>& faulted = execution.streamified.faulted;
    const bool needs_its_faults = !is_sweep_ && faulted && ran_a_changed_line(*faulted) &&
                                  !ran_a_changed_line(execution.streamified.clean);
    for (const Entries& plan : needs_its_faults ? on_top_of(execution.tested.faults, plans) : plans)
      plans_.emplace_back(execution.tested).faults =
          lasting(plan, tries_for(plan, execution.script), execution);
  }

  Number tries_for(const Entries& plan, const Script& script) {
    const auto lasts = [](const Entry& fault) { return tries_struck_by(fault) > 1; };
    if (is_sweep_ || !retry_goes_on(script) || std::ranges::none_of(plan, may_fail_a_read) ||
        std::ranges::any_of(plan, lasts))
      return 1;
    return ++failing_plans_ % failing_plans_per_lasting_one == 0 ? usual_lasting_tries : 1;
  }

  // Most of these end the session or lose the fixture, so they are few.
  std::vector<Entries> plans_of_calls(const Execution& execution,
                                      const std::vector<Entries>& of_reads) {
    constexpr Number plans_of_reads_for_each = 6;
    const Number due = plans_without_a_call_ + std::max<Number>(1, std::ssize(of_reads));
    plans_without_a_call_ = due % plans_of_reads_for_each;
    const bool is_an_opening = least_plans_ > std::ssize(kinds_of_reads());
    std::vector<Entries> added =
        call_plans(execution, target(),
                   {is_an_opening ? 0 : due / plans_of_reads_for_each, is_an_opening, of_reads});
    // A recovery takes as long as all the others, so one I/O method of each target begins with it.
    if (is_an_opening && stable_hash(target().name + execution.tested.io_method) % 3 != 0)
      std::erase_if(added, [](const Entries& plan) {
        return row_of(plan.back()).answer == faults::Answer::recovery;
      });
    return added;
  }

  std::unique_ptr<Batch> inner_;
  bool sweeps_;
  Counts fired_;  // in this batch, whose cases share a target and an I/O method
  bool batch_has_met_ = false;
  std::size_t plans_given_ = 0;
  Number failing_plans_ = 0;
  Number plans_without_a_call_ = 3;
  const SideChoice* choice_ = nullptr;

  std::optional<JudgedCase> base_;
  Number least_plans_ = 0;
  const Case* varied_from_ = nullptr;
  bool is_sweep_ = false;
  std::deque<Case> plans_;
  std::pair<Number, Number> drawn_;  // plans of faults in reads, and schedules
  enum class Spares { none, may_be_drawn, drawn } spares_ = Spares::none;
  bool case_has_met_ = false;
  Number runs_of_plans_ = 0;
  Number misses_of_plans_ = 0;  // those of them without a changed line
};

}  // namespace

std::unique_ptr<Batch> FaultPlanCases::next_batch(int worker) {
  std::unique_ptr<Batch> batch = inner_.next_batch(worker);
  return batch ? std::make_unique<FaultPlanBatch>(std::move(batch), sweeps_) : nullptr;
}

}  // namespace streamcheck
