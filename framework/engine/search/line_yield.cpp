#include "framework/engine/search/line_yield.h"

#include "framework/engine/generate/aims.h"
#include "framework/engine/record/tally.h"
#include "framework/evidence/runs.h"

namespace streamcheck {
namespace {

// The rest of the runs look for other ways to the patch.
constexpr double wanted_share_of_runs = 0.87;
constexpr double share_for_unlikely_plans = 0.05;
constexpr Number least_of_each_fault = 4;
constexpr Number cases_to_give_up_a_method = 20;

}  // namespace

std::pair<LineOdds&, Features> LineYield::odds_and_features(const SourcedCase& sourced) {
  OfTarget& of_target = targets_[sourced.tested.target];
  if (const Execution* base = sourced.planned_for) {
    return {of_target.if_planned.at(ran_a_changed_line(base->streamified.clean) ? 1 : 0),
            features_of_a_plan(sourced.tested)};
  }
  if (sourced.varied_from != nullptr)
    return {of_target.if_varied, features_of_a_case(sourced.tested, *sourced.varied_from)};
  return {of_target.if_drawn, features_of_a_case(sourced.tested, {})};
}

void LineYield::take_example(const Target& target, const std::string& io_method) {
  const std::lock_guard lock(mutex_);
  targets_[target.name].runs_a_line = true;
  methods_with_a_line_.insert(io_method);
}

void LineYield::take(const SourcedCase& sourced, const Execution& execution) {
  const Share runs{new_runs_in(execution), new_runs_with_a_line_in(execution)};
  const std::lock_guard lock(mutex_);
  OfTarget& of_target = targets_[sourced.tested.target];
  runs_.all += runs.all;
  runs_.with_a_line += runs.with_a_line;
  of_target.runs_a_line |= runs.with_a_line > 0;
  for (const Run* run : runs_of(execution.streamified))
    has_a_line_without_an_error_ |= ran_a_changed_line(*run) && !run->error;
  if (sourced.from_corpus || runs.all == 0) return;
  if (runs.with_a_line > 0) methods_with_a_line_.insert(sourced.tested.io_method);
  const std::optional<Run>& faulted = execution.streamified.faulted;
  if (of_target.runs_a_line && faulted && fired_kinds(*faulted) != 0) {
    for (const std::string& kind : names_of_kinds(fired_kinds(*faulted))) ++fired_[kind];
    ++fired_[sourced.tested.io_method];
  }
  const auto [odds, features] = odds_and_features(sourced);
  if (sourced.planned_for != nullptr) {
    misses_of_plans_ += runs.all - runs.with_a_line;
    return odds.learn(features,
                      static_cast<double>(runs.with_a_line) / static_cast<double>(runs.all));
  }
  const auto count_in = [&](Share& cases) {
    ++cases.all;
    cases.with_a_line += runs.with_a_line > 0 ? 1 : 0;
  };
  odds.learn(features, runs.with_a_line > 0 ? 1 : 0);
  count_in(of_target.cases);
  count_in(of_target.by_method[sourced.tested.io_method]);
  if (sourced.varied_from == nullptr) {
    count_in(of_target.drawn_cases);
  } else if (of_target.runs_a_line) {
    count_in(varied_by_method_[sourced.tested.io_method]);
  }
}

bool LineYield::has_run_a_line(const Target& target) {
  const std::lock_guard lock(mutex_);
  return targets_[target.name].runs_a_line;
}

LineYield::Share LineYield::drawn_cases_of(const Target& target) {
  const std::lock_guard lock(mutex_);
  return targets_[target.name].drawn_cases;
}

LineYield::Share LineYield::cases_of(const Target& target) {
  const std::lock_guard lock(mutex_);
  return targets_[target.name].cases;
}

bool LineYield::is_in_vain(const Target& target, const std::string& io_method) {
  const std::lock_guard lock(mutex_);
  const auto have_all_missed = [](const Share& cases) {
    return cases.all >= cases_to_give_up_a_method && cases.with_a_line == 0;
  };
  return sees_all_changes_ && (have_all_missed(targets_[target.name].by_method[io_method]) ||
                               (have_all_missed(varied_by_method_[io_method]) &&
                                !methods_with_a_line_.contains(io_method)));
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

bool LineYield::only_errors_reach_a_line() {
  const std::lock_guard lock(mutex_);
  return !has_a_line_without_an_error_;
}

bool LineYield::is_too_low() {
  const std::lock_guard lock(mutex_);
  return sees_all_changes_ && runs_.with_a_line > 0 && runs_.guess() < wanted_share_of_runs;
}

bool LineYield::is_worth_a_run(const SourcedCase& sourced) {
  if (!is_too_low()) return true;
  const std::lock_guard lock(mutex_);
  if (!targets_[sourced.tested.target].runs_a_line) return true;
  if (const Execution* base = sourced.planned_for) {
    const Entries& faults = sourced.tested.faults;
    const auto is_untried = [&](const Entry& fault) {
      return fired_[fault.kind] < least_of_each_fault;
    };
    const auto comes_too_soon = [&](const Entry& fault) {
      return !is_untried(fault) && may_end_it_before_the_patch(fault, *base);
    };
    if (ran_a_changed_line(base->streamified.clean) && std::ranges::any_of(faults, comes_too_soon))
      return false;
    if (!sourced.is_spare && (std::ranges::any_of(faults, is_untried) ||
                              static_cast<double>(misses_of_plans_) <
                                  share_for_unlikely_plans * static_cast<double>(runs_.all)))
      return true;
  }
  const auto [odds, features] = odds_and_features(sourced);
  return odds.passes(features);
}

}  // namespace streamcheck
