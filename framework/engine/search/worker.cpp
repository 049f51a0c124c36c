#include "framework/engine/search/worker.h"

#include "framework/engine/execute/side_choice.h"
#include "framework/engine/record/timeline.h"
#include "framework/engine/shrink/shrinker.h"
#include "framework/system/interruption.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {
namespace {

// A hang that has been confirmed needs no long wait for each smaller candidate.
constexpr std::chrono::seconds hang_timeout_while_shrinking{1};

}  // namespace

void Search::Worker::run(CaseSource& source) {
  while (!search_.stopping_) {
    const std::unique_ptr<Batch> batch = source.next_batch();
    if (!batch) return;
    const SideChoice& choice = sides_of(batch->target());
    if (!choice.skipped.empty()) {
      source.drop(batch->target());
      continue;
    }
    while (const std::optional<SourcedCase> sourced = batch->next_case(choice)) {
      stop_if_interrupted();
      if (search_.stopping_) return;
      batch->take_result(run_case(*sourced, batch->target()));
    }
  }
}

JudgedCase Search::Worker::run_case(const SourcedCase& sourced, const Target& target) {
  const SearchOptions& options = search_.options_;
  Recorder& recorder = search_.recorder_;

  JudgedCase judged = execute_and_judge(sourced.tested, target, options.hang_timeout);
  const std::vector<Finding> fresh = recorder.record_case(sourced, judged, target);
  if (sourced.saved != nullptr &&
      search_.judge_.known_bugs.no_longer_reproduces(*sourced.saved, judged.judgement)) {
    recorder.update(
        [&](Summary& summary) { summary.no_longer_reproduced.push_back(sourced.saved->file); });
  }
  for (const Finding& finding : fresh) {
    if (options.fail_fast && recorder.fails_the_run(finding)) search_.stop();
  }
  for (const Finding& finding : fresh) {
    if (!sourced.keeps_its_file) shrink_and_confirm(finding, target);
  }
  if (options.on_case_recorded) options.on_case_recorded(sourced, judged, executor_);
  return judged;
}

JudgedCase Search::Worker::execute_and_judge(const Case& tested, const Target& target,
                                             std::chrono::milliseconds hang_timeout) {
  const Sides sides = sides_of(target).sides;
  const Stopwatch stopwatch;
  JudgedCase judged{executor_.execute(tested, target, sides, {hang_timeout})};
  if (judged.execution) judged.judgement = search_.judge_.of_case(*judged.execution);
  // Otherwise the next case would get the blame.
  if (judged.judgement.may_have_corrupted_backend) executor_.tested_cluster().discard();
  judged.seconds = stopwatch.elapsed().count();
  return judged;
}

void Search::Worker::shrink_and_confirm(Finding finding, const Target& target) {
  if (!sides_of(target).skipped.empty()) return;
  const SearchOptions& options = search_.options_;
  const Finding found = finding;
  const auto fails_within = [&](std::chrono::milliseconds hang_timeout, const Case& candidate) {
    const JudgedCase judged = execute_and_judge(candidate, target, hang_timeout);
    const Failure* same = judged.judgement.with_signature(found.failure.signature);
    if (same == nullptr) return false;
    finding.failure = *same;
    finding.timeline = excerpt_of(timeline_of(*judged.execution, same));
    return true;
  };
  const bool hangs = found.failure.signature.ends_with("/hang");
  const auto still_fails = [&](const Case& candidate) {
    return fails_within(hangs ? hang_timeout_while_shrinking : options.hang_timeout, candidate);
  };

  finding.smallest = shrink(found.smallest, schema_of(target), still_fails,
                            std::chrono::steady_clock::now() + options.shrink_time);
  // Under the short wait, a case that is only slow passes for a hang.
  if (hangs && finding.smallest != found.smallest &&
      !fails_within(options.hang_timeout, finding.smallest))
    finding = found;
  finding.description = describe_case(finding.smallest, target);
  search_.recorder_.amend(finding, target);
  if (options.confirming_replays == 0) return;

  for (; finding.replays < options.confirming_replays; ++finding.replays)
    finding.replays_failed += still_fails(finding.smallest) ? 1 : 0;
  search_.recorder_.amend(finding, target);
}

const SideChoice& Search::Worker::sides_of(const Target& target) {
  std::unique_lock all(search_.mutex_);
  LazyChoice& lazy = search_.choices_[&target];
  all.unlock();

  const std::lock_guard lock(lazy.mutex);
  if (!lazy.choice) {
    const SideChoice choice = choose_sides(executor_, target);
    search_.recorder_.record_sides(target, choice);
    if (const auto& listener = search_.options_.on_sides_chosen)
      listener(target, choice, executor_);
    lazy.choice = choice;
  }
  return *lazy.choice;
}

}  // namespace streamcheck
