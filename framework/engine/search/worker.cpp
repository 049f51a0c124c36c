#include "framework/engine/search/worker.h"

#include <fmt/core.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/execute/side_choice.h"
#include "framework/engine/judge/changes.h"
#include "framework/engine/record/timeline.h"
#include "framework/engine/record/whereabouts.h"
#include "framework/engine/shrink/shrinker.h"
#include "framework/export/case_in_words.h"
#include "framework/system/interruption.h"

namespace streamcheck {
namespace {

// A hang that has been confirmed needs no long wait for each smaller candidate.
constexpr int hang_patience_divisor = 5;
// The corpus already has a small case of it.
constexpr std::chrono::seconds time_to_shrink_a_tolerated_bug{1};

Problem with_values(Problem problem, const Case& tested, const Target& target) {
  if (!tested.fixture.empty()) problem.cause += ", with " + describe_fixture(tested, target);
  return problem;
}

}  // namespace

void Search::Worker::run(CaseSource& source) {
  while (!search_.stopping_) {
    const std::unique_ptr<Batch> batch = source.next_batch(number_);
    if (!batch) return;
    if (!run_batch(*batch)) source.drop(batch->target());
    // What a breakage has left behind must not be laid on the next.
    if (batch->breakage() != nullptr) executor_.tested_cluster().discard();
  }
}

bool Search::Worker::run_batch(Batch& batch) {
  const Target& target = batch.target();
  const SideChoice* choice = sides_of(target);
  if (choice == nullptr) return false;
  while (const std::optional<SourcedCase> sourced = batch.next_case(*choice)) {
    stop_if_interrupted();
    if (search_.stopping_) break;
    try {
      batch.take_result(batch.breakage() != nullptr
                            ? run_broken_case(*sourced, batch, choice->sides)
                            : run_case(*sourced, target, choice->sides));
    } catch (const TargetBroken& error) {
      search_.recorder_.record_broken(target, with_values(error.problem, sourced->tested, target));
      return false;
    }
  }
  return true;
}

JudgedCase Search::Worker::run_case(const SourcedCase& sourced, const Target& target,
                                    const Sides& sides) {
  const SearchOptions& options = search_.options_;
  Recorder& recorder = search_.recorder_;

  JudgedCase judged = trials_.execute_and_judge(
      sourced, target, sides,
      {.statement_limit = options.statement_limit, .watches_the_patch = true});
  const int tries = try_until_it_fails(sourced, judged, target, sides);
  trials_.compare_builds(judged, target, options.statement_limit, may_show_a_fix(sourced, judged));
  trials_.confirm(judged, suspects_in(judged.judgement, sourced.keeps_its_file), target,
                  options.statement_limit, tries);
  const std::vector<Finding> fresh = recorder.record_case(sourced, judged, target);
  if (sourced.saved != nullptr &&
      search_.judge_.known_bugs.no_longer_reproduces(*sourced.saved, judged.judgement)) {
    recorder.update(
        [&](Summary& summary) { summary.no_longer_reproduced.push_back(sourced.saved->file); });
  }
  const auto stop_if_failed = [&] {
    const auto is_a_new_hang = [&](const Finding& finding) {
      return is_a_hang(finding.failure) && recorder.fails_the_run(finding);
    };
    if ((options.fail_fast && !fresh.empty() && recorder.update(has_failed)) ||
        (options.stops_at_a_hang && std::ranges::any_of(fresh, is_a_new_hang)))
      search_.stop();
  };
  stop_if_failed();
  for (const Finding& finding : fresh) {
    if (!sourced.keeps_its_file) shrink_and_confirm(finding, target);
  }
  // Shrinking may have told it apart from one that is waived.
  stop_if_failed();
  if (options.on_case_recorded) options.on_case_recorded(sourced, judged, executor_);
  return judged;
}

JudgedCase Search::Worker::run_broken_case(const SourcedCase& sourced, const Batch& batch,
                                           const Sides& sides) {
  try {
    return trials_.execute_and_judge(
        sourced, batch.target(), sides,
        {.statement_limit = search_.options_.statement_limit /
                            (batch.target().sql.empty() ? hang_patience_divisor : 1),
         .breakage = batch.breakage()});
  } catch (const CannotTest& error) {
    // A broken server may fail in any statement of ours.
    return {.judgement = {.failures = {{"no-crash", "the server could not go on", error.what()}}}};
  }
}

int Search::Worker::try_until_it_fails(const SourcedCase& sourced, JudgedCase& judged,
                                       const Target& target, const Sides& sides) {
  if (sourced.saved == nullptr || sourced.from_corpus || !sourced.saved->failure) return 1;
  const auto shows_a_failure = [&] {
    const Judgement& judgement = judged.judgement;
    return judgement.signatures().contains(sourced.saved->failure->signature) ||
           judgement.failures.size() > judgement.known_bugs.size();
  };
  int tries = 1;
  for (; tries < most_tries && judged.execution && !shows_a_failure(); ++tries)
    judged = trials_.execute_and_judge(sourced, target, sides, {search_.options_.statement_limit});
  if (tries > 1 && !shows_a_failure()) {
    search_.recorder_.update([&](Summary& summary) {
      summary.notes.push_back(
          fmt::format("{} did not fail in {} tries", sourced.saved->file.string(), tries));
    });
  }
  return tries;
}

std::set<std::string> Search::Worker::suspects_in(const Judgement& judgement, bool is_replayed) {
  std::set<std::string> suspects;
  for (const Failure& failure : judgement.failures) {
    const Finding finding{.failure = failure, .known = judgement.known_bug_of(failure)};
    const bool is_tolerated =
        finding.known && (!executor_.has_baseline() || failure.follows_look_ahead);
    if (!failure.shared && !is_tolerated && (is_replayed || !search_.recorder_.has(finding)))
      suspects.insert(failure.signature);
  }
  return suspects;
}

bool Search::Worker::may_show_a_fix(const SourcedCase& sourced, const JudgedCase& judged) {
  // A baseline that only reads more would otherwise double the cost of every case.
  constexpr int tries_per_signature = 3;
  if (!executor_.has_baseline() || !judged.execution) return false;
  bool is_worth_trying = sourced.saved != nullptr;
  for (const std::string& signature :
       suspected_fixes(search_.judge_, *judged.execution, judged.judgement))
    is_worth_trying |= ++fixes_tried_[signature] <= tries_per_signature;
  return is_worth_trying;
}

void Search::Worker::shrink_and_confirm(Finding finding, const Target& target) {
  const SideChoice* choice = sides_of(target);
  if (choice == nullptr || finding.failure.is_unstable) return;
  const SearchOptions& options = search_.options_;
  const Finding found = finding;
  std::optional<Execution> smallest_failing;
  const auto fails_within = [&](Seconds statement_limit, const Case& candidate) {
    JudgedCase judged;
    try {
      judged = trials_.execute_and_judge({candidate}, target, choice->sides, {statement_limit});
      trials_.compare_builds(judged, target, statement_limit,
                             found.failure.fixed || found.failure.shared);
    } catch (const TargetBroken&) {
      return false;
    }
    const auto& failures = found.failure.fixed ? judged.judgement.fixed : judged.judgement.failures;
    const auto same = std::ranges::find(failures, found.failure.signature, &Failure::signature);
    if (same == failures.end() || same->shared != found.failure.shared) return false;
    finding.failure = *same;
    finding.failure.follows_look_ahead = found.failure.follows_look_ahead;
    finding.failure.tries = found.failure.tries;
    finding.signatures_shown = judged.judgement.signatures();
    finding.echoes = same->is_a_difference ? judged.judgement.echoes : std::set<std::string>{};
    smallest_failing = std::move(judged.execution);
    return true;
  };
  const bool hangs = is_a_hang(found.failure);
  const auto still_fails = [&](const Case& candidate) {
    return fails_within(options.statement_limit / (hangs ? hang_patience_divisor : 1), candidate);
  };

  const bool is_tolerated = found.known && !search_.recorder_.fails_the_run(found);
  const auto time = is_tolerated ? std::min(options.shrink_time, time_to_shrink_a_tolerated_bug)
                                 : options.shrink_time;
  const TimeBudget budget{time};
  finding.smallest = shrink(found.smallest, schema_of(target), still_fails, budget);
  finding.is_partly_shrunk = budget.is_spent();
  // Under the short wait, a case that is only slow passes for a hang.
  if (hangs && finding.smallest != found.smallest &&
      !fails_within(options.statement_limit, finding.smallest)) {
    finding = found;
  } else if (smallest_failing && !found.failure.fixed) {
    finding.timeline = excerpt_of(timeline_of(*smallest_failing, &finding.failure));
    finding.where = whereabouts_of(*smallest_failing, finding.failure);
    finding.where.points_run = found.where.points_run;
  }
  finding.description = describe_case(finding.smallest, target);
  finding.recipe = case_in_words(finding.smallest, target, finding.failure);
  search_.recorder_.amend(finding, target);
  if (options.confirming_replays == 0) return;

  for (; finding.replays < options.confirming_replays; ++finding.replays)
    finding.replays_failed += still_fails(finding.smallest) ? 1 : 0;
  search_.recorder_.amend(finding, target);
}

const SideChoice* Search::Worker::sides_of(const Target& target) {
  std::unique_lock all(search_.mutex_);
  LazyChoice& lazy = search_.choices_[&target];
  all.unlock();

  const SearchOptions& options = search_.options_;
  Recorder& recorder = search_.recorder_;
  const std::lock_guard lock(lazy.mutex);
  if (!lazy.choice && !lazy.is_broken) {
    const Case example = example_of(target, 1);
    try {
      const SideChoice choice =
          choose_sides(executor_, target, {options.statement_limit}, options.io_method_of_examples);
      recorder.record_sides(target, choice, search_.judge_.properties_due(target, choice));
      recorder.record_failures({example}, {.judgement = search_.judge_.of_example(target, choice)},
                               target);
      if (options.on_sides_chosen) options.on_sides_chosen(target, choice, executor_);
      lazy.choice = choice;
    } catch (const TargetBroken& error) {
      lazy.is_broken = true;
      recorder.record_broken(
          target, target.sql.empty() ? error.problem : with_values(error.problem, example, target));
    }
  }
  return lazy.choice && lazy.choice->skipped.empty() ? &*lazy.choice : nullptr;
}

}  // namespace streamcheck
