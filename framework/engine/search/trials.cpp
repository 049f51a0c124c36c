#include "framework/engine/search/trials.h"

#include "framework/engine/execute/control_runs.h"
#include "framework/engine/judge/changes.h"
#include "framework/evidence/runs.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {
namespace {

// Of the first difference, or empty.
std::string what_differs(const Judgement& judgement) {
  const auto found = std::ranges::find_if(judgement.failures, &Failure::is_a_difference);
  return found != judgement.failures.end() ? found->signature : "";
}

bool is_a_crash_or_hang(const Failure& failure, const Execution& execution) {
  const auto has_it = [&](const Run* run) {
    return run->crash_or_hang && failure.signature.ends_with("/" + run->crash_or_hang->title);
  };
  return std::ranges::any_of(runs_of(execution.streamified) + runs_of(execution.legacy), has_it);
}

// A test's result may have a few values that come by chance, as the share of a parallel worker
// does. The controls then agree with the legacy side now and then, but not every time.
bool may_be_chance(const Failure& failure, const Target& target) {
  return target.is_recorded && failure.is_a_difference;
}

}  // namespace

Judgement Trials::judged_alone(const Judge& judge, const Execution& execution,
                               ReusedCluster& cluster) {
  Judgement judgement = judge.of_case(execution);
  // Otherwise the next case would get the blame.
  if (judgement.may_have_corrupted_backend) cluster.discard();
  return judgement;
}

void Trials::apply_controls(JudgedCase& judged, const Target& target, const RunOptions& options) {
  using enum ControlKind;
  const auto has_run = [&](ControlKind kind) {
    return std::ranges::any_of(judged.execution->controls,
                               [&](const auto& control) { return control->kind == kind; });
  };
  for (const ControlKind kind : {streamified_again, again, other_cache, eager}) {
    const std::string signature = what_differs(judged.judgement);
    if (signature.empty()) return;
    if (signature.ends_with("pages") && !judged.execution->keeps_pages) {
      // A digest cannot tell which bytes move.
      RunOptions in_full = options;
      in_full.keeps_pages = true;
      auto repeated =
          executor_.execute(judged.execution->tested, target, judged.execution->sides, in_full);
      if (!repeated) return;
      Judgement judgement = judged_alone(judge_, *repeated, executor_.tested_cluster());
      if (!what_differs(judgement).empty()) {
        judged = {std::move(repeated), std::move(judgement)};
        return apply_controls(judged, target, in_full);
      }
    }
    const bool may_be_a_leak = std::ranges::any_of(
        judged.judgement.signatures(),
        [](const std::string& each) { return each.find("/leftover-") != std::string::npos; });
    if (has_run(kind) || (kind == streamified_again && !may_be_a_leak)) continue;
    if (auto control = control_run(executor_, *judged.execution, target, kind, options)) {
      judged.execution->controls.push_back(std::move(control));
      judged.judgement = judged_alone(judge_, *judged.execution, executor_.tested_cluster());
    }
  }
}

JudgedCase Trials::execute_and_judge(const SourcedCase& sourced, const Target& target,
                                     const Sides& sides, const RunOptions& options) {
  const Stopwatch stopwatch;
  executor_.take_phases();
  JudgedCase judged{sourced.reuses_clean_runs
                        ? executor_.execute_with_faults(sourced.tested, target,
                                                        *sourced.planned_for, sourced.faults_legacy,
                                                        options)
                        : executor_.execute(sourced.tested, target, sides, options)};
  judged.judgement = judged.execution
                         ? judged_alone(judge_, *judged.execution, executor_.tested_cluster())
                         : judge_.of_unfit_case();
  apply_controls(judged, target, options);
  judged.seconds = stopwatch.elapsed().count();
  judged.phases = executor_.take_phases();
  return judged;
}

void Trials::compare_builds(JudgedCase& judged, const Target& target, Seconds statement_limit,
                            bool looks_for_fixes) {
  Judgement& judgement = judged.judgement;
  const bool may_be_new = std::ranges::count(judgement.failures, false, &Failure::shared) > 0;
  if (!executor_.has_baseline() || !judged.execution || !(looks_for_fixes || may_be_new)) return;
  // Nothing can then show that a known bug is the patch's: a call with the same number may be
  // another one on the baseline.
  const std::optional<Run>& faulted = judged.execution->streamified.faulted;
  if (target.is_not_in_baseline || (faulted && !faulted->failed_calls.empty())) {
    for (Failure& failure : judgement.failures)
      failure.shared |= judgement.known_bug_of(failure).has_value();
  }
  if (target.is_not_in_baseline) return;
  const Case& tested = judged.execution->tested;
  const auto on_baseline =
      executor_.execute_on_baseline(*judged.execution, target, {statement_limit});
  if (!on_baseline) return;
  Judgement of_baseline = judged_alone({judge_.properties, judge_.known_bugs.of_baseline()},
                                       *on_baseline, executor_.legacy_cluster());
  mark_unchanged(judgement, of_baseline);
  // These two runs have no controls, so only a wrong result counts among their differences.
  const auto may_be_noise = [](const Failure& failure) {
    return failure.is_a_difference &&
           (failure.property != "same-result" || failure.signature.ends_with("pages"));
  };
  std::erase_if(of_baseline.failures, may_be_noise);
  if (const auto alone = looks_for_fixes && !of_baseline.failures.empty()
                             ? executor_.execute(tested, target, {}, {statement_limit})
                             : std::nullopt) {
    Judgement of_tested = judged_alone(judge_, *alone, executor_.tested_cluster());
    std::erase_if(of_tested.failures, may_be_noise);
    add_what_shows_alone(judgement, of_tested, of_baseline);
    mark_unchanged(judgement, of_baseline);
  }
}

void Trials::confirm(JudgedCase& judged, const std::set<std::string>& suspects,
                     const Target& target, Seconds statement_limit, int tries) {
  constexpr int tries_if_all_fail = 3;
  constexpr int tries_against_chance = 7;
  std::vector<Failure*> open;
  for (Failure& failure : judged.judgement.failures) {
    // A hang has already been seen twice, and each try takes seconds.
    if (!suspects.contains(failure.signature) || is_a_hang(failure)) continue;
    failure.tries = {tries, 1};
    open.push_back(&failure);
  }
  const auto is_in_doubt = [&](const Failure* failure) {
    if (may_be_chance(*failure, target))
      return !failure->shared && tries < tries_against_chance && failure->tries.failed == tries;
    return !failure->shared && (tries < tries_if_all_fail || failure->tries.failed < tries);
  };
  for (; tries < most_tries && std::ranges::any_of(open, is_in_doubt); ++tries) {
    executor_.tested_cluster().discard();
    executor_.legacy_cluster().discard();
    JudgedCase again = execute_and_judge({judged.execution->tested}, target,
                                         judged.execution->sides, {statement_limit});
    // What only the build's own reference reader shows is looked for as it was found.
    if (std::ranges::any_of(open, &Failure::shows_alone))
      compare_builds(again, target, statement_limit, true);
    for (Failure* failure : open) {
      const Failure* same = again.judgement.with_signature(failure->signature);
      failure->shared |= same != nullptr && same->shared && failure->is_all_in(same);
      ++failure->tries.tried;
      failure->tries.failed += again.judgement.signatures().contains(failure->signature) ? 1 : 0;
    }
    // A crash counts however seldom it comes, so it is not worth more hangs.
    const auto is_a_crash = [&](const Failure* failure) {
      return is_a_crash_or_hang(*failure, *judged.execution);
    };
    if (std::ranges::any_of(again.judgement.failures, is_a_hang) &&
        std::ranges::all_of(open, is_a_crash))
      break;
  }
  for (Failure* failure : open) {
    const bool has_not_come_back = may_be_chance(*failure, target)
                                       ? failure->tries.failed < failure->tries.tried
                                       : failure->tries.failed == 1;
    failure->is_unstable =
        !failure->shared && has_not_come_back && !is_a_crash_or_hang(*failure, *judged.execution);
  }
}

}  // namespace streamcheck
