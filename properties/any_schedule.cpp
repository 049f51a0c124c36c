// Whatever the schedule, each reader gets the result that it gets alone, and with a writer the
// target's expectation holds. An actor fails only if a read failed, or the schedule ended it.
//
// Excused: the result of a path that rightly does less with a page that another backend has pinned,
// of which only what must hold after an error is checked; an error of a user's actor, and of
// a user's operation where either writes, unless the server calls it internal; a deadlock; a pool
// too small for all.

#include <fmt/format.h>

#include "framework/evidence/runs.h"
#include "framework/schema/schedule.h"
#include "properties/evidence/comparison.h"
#include "properties/evidence/expectation.h"
#include "properties/evidence/fired_faults.h"
#include "properties/observations/differences.h"

namespace streamcheck::properties::any_schedule {
namespace {

Verdict held_without(const std::vector<Violation>& violations) {
  Verdict verdict = held();
  for (const Violation& violation : violations) verdict += violated(violation);
  return verdict;
}

Verdict judge_operation(const Execution& execution, const Outcome& outcome) {
  const Script& script = execution.script;
  const Run& run = *outcome.faulted;
  if (was_disrupted(execution.tested, run) || !calls_that_may_fail(run).empty() ||
      (run.error && !failed_reads(execution.tested, run).empty()))
    return {};  // errors-surface judges it
  if (corrupted_a_map(run)) return excused(Excuse::damaged_page);
  if (run.may_be_half_done && !run.error) {
    const Script sound{.observations = script.observations_after_error};
    return held_without(unmet_expectations(sound, {.observations = run.observations})) +=
           excused(Excuse::another_backend);
  }
  const std::vector<Violation> unmet = shortfalls_of(script, run);
  if (unmet.empty() && run.may_be_half_done) return excused(Excuse::another_backend);
  if (!unmet.empty() || run.had_a_writer) return held_without(unmet);
  return same_as_clean_run(execution, outcome.clean, {run, "beside other backends"});
}

std::optional<Violation> unexplained_error(const Execution& execution, const Run& run,
                                           const ActorScript& script, const ActorRun& actor) {
  if (!actor.error || actor.was_ended) return {};
  const auto is_cause = [&](const FailedRead& failed) {
    return explains(failed, run, *actor.error);
  };
  const bool is_users = !script.steps.at(actor.steps.size() - 1).origin.empty();
  if (std::ranges::any_of(failed_reads(execution.tested, run), is_cause) ||
      (is_users && !is_internal_error(*actor.error)))
    return {};
  return Violation{
      "fails-" + stable_title(actor.error->message),
      fmt::format("it fails with \"{}\", and no failed read explains that", actor.error->message)};
}

// The results that it must give, as far as they are known.
std::optional<std::vector<Result>> results_due(const Execution& execution, const Outcome& outcome,
                                               const ActorScript& script, const ActorRun& actor) {
  std::vector<Result> due;
  if (script.role != Role::copies && actor.alone.empty()) {
    for (const Statement& step : script.steps) due.push_back({step.expected.value_or(Rows{})});
    return due;
  }
  if (execution.script.effect != Effect::none || outcome.faulted->had_a_writer ||
      std::ranges::any_of(execution.tested.events,
                          [](const Entry& event) { return event.kind != "evict"; }))
    return {};
  return script.role == Role::copies ? outcome.clean.steps : actor.alone;
}

Verdict judge_actor(const Execution& execution, const Outcome& outcome, std::size_t index) {
  const ActorScript& script = execution.script.actors.at(index);
  const ActorRun& actor = outcome.faulted->actors[index];
  if (!actor.has_begun) return {};
  // The steps fail even without a schedule, as the case allows.
  if (script.role == Role::copies && outcome.clean.error) return {};

  Verdict verdict = held_unless(unexplained_error(execution, *outcome.faulted, script, actor));
  if (const auto due = results_due(execution, outcome, script, actor)) {
    Script own{.steps = script.steps};
    for (Statement& step : own.steps) {
      if (step.expected && step.compare != Compare::unordered) step.compare = Compare::exact;
      if (step.compare == Compare::physical) step.compare = Compare::exact;
    }
    if (auto violation = wrong_before_error(execution, own, {.steps = *due}, {.steps = actor.steps},
                                            "beside the others"))
      verdict += violated(*violation);
  } else {
    verdict += unchecked("a second reader's result is not known once the relation changes");
  }
  for (Violation& violation : verdict.violations) {
    // A copy runs the target's own steps, whose bugs have one signature whoever meets them.
    if (script.role != Role::copies) violation.detail.insert(0, script.name + "-");
    violation.message =
        fmt::format("in {}, {}", name_of_actor(execution.tested, static_cast<int>(index) + 1),
                    violation.message);
    violation.step = execution.script.steps.size() - 1;
  }
  return verdict;
}

Verdict judge_outcome(const Execution& execution, const Outcome& outcome) {
  if (execution.tested.schedule.empty()) return not_applicable("the case has no schedule");
  const std::string obstacle = why_no_actors(execution.script, outcome.clean);
  if (!obstacle.empty()) return not_applicable(obstacle);
  if (is_inconclusive(outcome.clean)) return not_applicable(inconclusive_run);
  if (!outcome.faulted) return not_applicable("the turn never passed to another actor");
  const Run& run = *outcome.faulted;
  if (is_inconclusive(run))
    return not_applicable("the actors crashed, hung, deadlocked or ran out of buffers");
  if (std::ranges::none_of(run.actors, &ActorRun::has_begun))
    return not_applicable("the turn never passed to another actor");
  // Then expected-result has a finding, and nothing here is the schedule's doing.
  if (!shortfalls_of(execution.script, outcome.clean).empty())
    return not_applicable("the run without a schedule already misses the expectation");

  Verdict verdict = judge_operation(execution, outcome);
  for (Violation& violation : verdict.violations)
    violation.message.insert(0, "with other sessions at work, ");
  if (run.waited_for_a_finished_read) {
    verdict += violated({.detail = "waits-for-a-finished-read",
                         .message = "a backend sleeps in AioIoCompletion on another's read that is "
                                    "done, until somebody collects its completion",
                         .subject = "storage",
                         .follows_look_ahead = true});
  }
  for (std::size_t index = 0; index < run.actors.size(); ++index)
    verdict += judge_actor(execution, outcome, index);
  return verdict;
}

Verdict judge(const Execution& execution) {
  Verdict verdict;
  for (const Outcome* outcome : own_outcomes(execution))
    verdict += judge_outcome(execution, *outcome);
  return verdict;
}

// A target that met no other reader is a gap of its own.
bool is_due(const Target& /*target*/, const SideChoice& /*choice*/) {
  return false;
}

}  // namespace

Property property() {
  return {.name = "any-schedule",
          .promise =
              "a reader's result is the same under any schedule, and with a writer the "
              "expectation holds",
          .judge = judge,
          .is_due = is_due};
}

}  // namespace streamcheck::properties::any_schedule
