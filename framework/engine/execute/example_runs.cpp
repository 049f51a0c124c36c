#include "framework/engine/execute/example_runs.h"

#include <fmt/core.h>

#include "framework/evidence/runs.h"
#include "framework/schema/actors.h"
#include "framework/schema/address.h"
#include "framework/schema/schema.h"

namespace streamcheck {
namespace {

const Side reference{Reader::reference};

struct FailedStatement {
  std::string origin;
  SqlError error;
};

std::optional<FailedStatement> first_error(const Statements& statements, const Run& run) {
  const std::vector<Result> results = results_of(run);
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (results[index].error)
      return FailedStatement{statements[index].origin, *results[index].error};
  }
  return {};
}

bool are_same_rows(const Rows& once, const Rows& again) {
  return std::multiset(once.begin(), once.end()) == std::multiset(again.begin(), again.end());
}

const Statement* first_that_differs(const Statements& statements, const Run& first,
                                    const Run& second) {
  const std::vector<Result> once = results_of(first);
  const std::vector<Result> again = results_of(second);
  for (std::size_t index = 0; index < std::min(once.size(), again.size()); ++index) {
    if (again[index].error || !are_same_rows(once[index].rows, again[index].rows))
      return &statements[index];
  }
  return nullptr;
}

// The actor does all its steps when the operation is handed this block.
Run run_example_with_actor(ReusedCluster& reused, const Target& target, const TraceRecord& visit,
                           const std::string& kind) {
  Case example = example_of(target, 1);
  Values gate = address_of(visit, target);
  gate["to"] = Number{1};
  const Action block_gate = *find_named(switch_actions(target), "block");
  example.actors = {{kind}};
  example.schedule = {{block_gate.name, with_defaults(block_gate.parameters, gate)}};
  const Script script = script_with_actors(example, target);
  try {
    return execute_run(reused,
                       {.tested = example,
                        .target = target,
                        .script = script,
                        .side = reference,
                        .follows_schedule = true},
                       RunKind::faulted);
  } catch (const UnfitCase&) {
    return {};
  }
}

void require_working_actor(const ActorKind& kind, const Case& example, const Run& run) {
  if (run.actors.empty() || is_inconclusive(run)) return;
  const ActorRun& actor = run.actors.front();
  const Statements steps = kind.steps(example, {});
  if (actor.error && !is_internal_error(*actor.error)) {
    throw TargetBroken(
        fmt::format("{}: {}", steps.at(actor.steps.size() - 1).origin, actor.error->message),
        "Correct the statement. An actor runs in a connection of its own, in the middle of the "
        "operation.");
  }
}

void require_relations(const Target& target, const Run& run) {
  for (std::size_t index = 0; index < run.relations.size(); ++index) {
    const std::string& name = target.relations[index];
    if (run.relations[index].file_number != 0 || run.relations[index].blocks_after > 0 ||
        name.ends_with(":toast"))
      continue;
    throw TargetBroken(
        fmt::format("{}: there is no relation `{}` with storage", target.name, name),
        "Correct the `relations` marker. For a partitioned table, name its partitions.");
  }
}

void require_repeatable(const Statements& statements, const Run& first, const Run& second) {
  const char* remedy = "Leave out times, object ids and other values that change.";
  if (const Statement* statement = first_that_differs(statements, first, second)) {
    throw TargetBroken(
        statement->origin + ": this gives other rows each time that the target is run", remedy);
  }
}

void require_reusable(const Statements& statements, const Run& fresh, const Run& reused) {
  const Statement* statement = first_that_differs(statements, fresh, reused);
  if (statement == nullptr) return;
  throw TargetBroken(statement->origin + ": this gives another result once the operation has run",
                     "Remove `read-only`. The operation leaves something behind, such as a held "
                     "cursor, a change to a temporary object, or pruned pages.");
}

}  // namespace

Run run_example(ReusedCluster& reused, const Case& example, const Target& target, const Side& side,
                const RunOptions& options, const Run* earlier_run) {
  const Script script = target.script(example);
  try {
    return execute_clean_run(reused, {example, target, script, side, options, earlier_run});
  } catch (const UnfitCase&) {
    throw TargetBroken(target.name + " cannot be set up with the default settings",
                       "Make its set-up smaller.");
  }
}

ExampleCheck check_users_example(ReusedCluster& reused, const Case& example, const Target& target,
                                 const RunOptions& options) {
  const Script script = target.script(example);
  const Statements statements = script.steps + script.observations;
  const auto run_afresh = [&] {
    reused.invalidate_fixture();
    return run_example(reused, example, target, reference, options);
  };
  const Run first = run_afresh();
  const Run second = run_afresh();
  const auto at_first = first_error(statements, first);
  const auto at_second = first_error(statements, second);
  // An error that only comes may be from what the first run has left. One that goes is not.
  if (at_first && !at_second && !second.crash_or_hang) return {first, at_first->error};
  if (const auto& failed = at_first ? at_first : at_second) {
    // One that every run has is left to the cases, which shrink it and compare it with a baseline.
    if (is_internal_error(failed->error))
      return {first, at_first ? std::nullopt : std::optional(failed->error)};
    throw TargetBroken(fmt::format("{}: {}", failed->origin, failed->error.message),
                       "Correct the statement.");
  }
  if (is_inconclusive(first) || is_inconclusive(second)) return {first};

  require_repeatable(statements, first, second);
  require_relations(target, first);
  if (script.effect == Effect::none)
    require_reusable(statements, first, run_example(reused, example, target, reference, options));
  return {first};
}

void try_events_and_actors(ReusedCluster& reused, const Target& target, const SideChoice& choice) {
  if (target.sql.empty() || !choice.example_visit) return;
  Case example = example_of(target, 1);
  for (const EventKind& event : target.events) {
    example.events = {{event.name, address_of(*choice.example_visit, target)}};
    run_example(reused, example, target, reference, {});
  }
  for (const ActorKind& kind : target.actors) {
    const Run run = run_example_with_actor(reused, target, *choice.example_visit, kind.name);
    require_working_actor(kind, example, run);
    if (kind.role != Role::reads || run.actors.empty()) continue;
    const Run again = run_example_with_actor(reused, target, *choice.example_visit, kind.name);
    if (again.actors.empty()) continue;
    require_repeatable(kind.steps(example, {}), {.steps = run.actors.front().alone},
                       {.steps = again.actors.front().alone});
  }
}

bool gives_the_same_in_a_copy(ReusedCluster& reused, const Target& target,
                              const TraceRecord& visit) {
  const Script script = target.script(example_of(target, 1));
  if (script.effect != Effect::none || find_named(target.events, "copy") != nullptr) return false;
  const Run run = run_example_with_actor(reused, target, visit, "copy");
  return completed(run) && !run.actors.empty() &&
         run.actors.front().steps.size() == run.steps.size() &&
         first_that_differs(script.steps, {.steps = run.steps},
                            {.steps = run.actors.front().steps}) == nullptr;
}

}  // namespace streamcheck
