#include "framework/engine/search/line_yield.h"

#include "framework/engine/generate/aims.h"
#include "framework/engine/record/tally.h"
#include "framework/evidence/runs.h"

namespace streamcheck {
namespace {

// The rest of the runs look for other ways to the patch.
constexpr double wanted_share_of_runs = 0.87;
constexpr Number least_of_each_fault = 4;
constexpr Number cases_to_give_up_a_method = 20;

}  // namespace

std::pair<LineOdds&, const Case&> LineYield::odds_and_origin(const SourcedCase& sourced,
                                                             OfTarget& of_target) {
  static const Case nothing;
  if (sourced.varied_from != nullptr) return {of_target.if_varied, *sourced.varied_from};
  return {of_target.if_drawn, nothing};
}

void LineYield::take_example() {
  const std::lock_guard lock(mutex_);
  methods_with_a_line_.insert(Case().io_method);
}

void LineYield::take(const SourcedCase& sourced, const Execution& execution) {
  const Number of_a_line = patch_runs_of(execution).runs;
  const std::lock_guard lock(mutex_);
  OfTarget& of_target = targets_[sourced.tested.target];
  const auto add_runs = [&](Share& runs) {
    runs.all += new_runs_in(execution);
    runs.with_a_line += of_a_line;
  };
  add_runs(runs_);
  if (sourced.from_corpus) return;
  if (of_a_line > 0) methods_with_a_line_.insert(sourced.tested.io_method);
  of_target.runs_a_line |= of_a_line > 0;
  const std::optional<Run>& faulted = execution.streamified.faulted;
  if (of_target.runs_a_line && faulted && fired_kinds(*faulted) != 0) {
    for (const std::string& kind : names_of_kinds(fired_kinds(*faulted))) ++fired_[kind];
    ++fired_[sourced.tested.io_method];
  }
  if (!sourced.counts_as_a_case) return add_runs(of_target.runs_of_plans);
  const auto [odds, origin] = odds_and_origin(sourced, of_target);
  odds.learn(sourced.tested, origin, of_a_line > 0);
  for (Share* cases : {&of_target.cases, &of_target.by_method[sourced.tested.io_method]}) {
    ++cases->all;
    cases->with_a_line += of_a_line > 0 ? 1 : 0;
  }
}

LineYield::Share LineYield::cases_of(const Target& target) {
  const std::lock_guard lock(mutex_);
  return targets_[target.name].cases;
}

bool LineYield::is_in_vain(const Target& target, const std::string& io_method) {
  const std::lock_guard lock(mutex_);
  const Share& cases = targets_[target.name].by_method[io_method];
  return sees_all_changes_ && cases.all >= cases_to_give_up_a_method && cases.with_a_line == 0;
}

std::string LineYield::usual_method(const std::vector<std::string>& methods) {
  const std::lock_guard lock(mutex_);
  const auto first = std::ranges::find_first_of(methods, methods_with_a_line_);
  return first != methods.end() ? *first : methods.front();
}

bool LineYield::has_had_a_fault_under(const std::string& io_method) {
  const std::lock_guard lock(mutex_);
  return fired_.contains(io_method);
}

bool LineYield::is_too_low() {
  const std::lock_guard lock(mutex_);
  return sees_all_changes_ && runs_.with_a_line > 0 && runs_.guess() < wanted_share_of_runs;
}

bool LineYield::plans_do_better_than_cases(const Target& target) {
  const std::lock_guard lock(mutex_);
  const OfTarget& of_target = targets_[target.name];
  return of_target.runs_of_plans.guess() >= of_target.cases.guess();
}

bool LineYield::is_worth_a_run(const SourcedCase& sourced) {
  if (!is_too_low()) return true;
  const std::lock_guard lock(mutex_);
  OfTarget& of_target = targets_[sourced.tested.target];
  if (!of_target.runs_a_line) return true;
  if (const Execution* clean = sourced.clean_runs) {
    const auto is_wasted = [&](const Entry& fault) {
      return fired_[fault.kind] >= least_of_each_fault &&
             may_end_it_before_the_patch(fault, *clean);
    };
    return !ran_a_changed_line(clean->streamified.clean) ||
           std::ranges::none_of(sourced.tested.faults, is_wasted);
  }
  const auto [odds, origin] = odds_and_origin(sourced, of_target);
  return odds.passes(sourced.tested, origin);
}

}  // namespace streamcheck
