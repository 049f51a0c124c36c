#include "framework/engine/execute/example_runs.h"

#include <fmt/core.h>

#include "framework/model/cases/schema.h"

namespace streamcheck {
namespace {

const Side reference{Reader::reference};

void require_no_error(const Statements& statements, const Run& run) {
  const std::vector<Result> results = results_of(run);
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (!results[index].error) continue;
    throw CannotTest(fmt::format("{}: {}", statements[index].origin, results[index].error->message),
                     "Correct the statement.");
  }
}

const Statement* first_that_differs(const Statements& statements, const Run& first,
                                    const Run& second) {
  const std::vector<Result> once = results_of(first);
  const std::vector<Result> again = results_of(second);
  for (std::size_t index = 0; index < std::min(once.size(), again.size()); ++index) {
    if (again[index].error || !std::ranges::is_permutation(once[index].rows, again[index].rows))
      return &statements[index];
  }
  return nullptr;
}

void require_relations(const Target& target, const Run& run) {
  for (std::size_t index = 0; index < run.relations.size(); ++index) {
    const std::string& name = target.relations[index];
    if (run.relations[index].file_number != 0 || run.relations[index].blocks_after > 0 ||
        name.ends_with(":toast"))
      continue;
    throw CannotTest(
        fmt::format("{}: there is no relation `{}` with storage", target.name, name),
        "Correct the `relations` marker. For a partitioned table, name its partitions.");
  }
}

void require_repeatable(const Target& target, const Statements& statements, const Run& first,
                        const Run& second) {
  const char* remedy = "Leave out times, object ids and other values that change.";
  if (const Statement* statement = first_that_differs(statements, first, second)) {
    throw CannotTest(statement->origin + ": this gives other rows each time that the target is run",
                     remedy);
  }
  if (first.pages_before == second.pages_before && first.pages_after != second.pages_after) {
    throw CannotTest(target.name + ": the operation writes other pages each time that it is run",
                     remedy);
  }
}

void require_reusable(const Statements& statements, const Run& fresh, const Run& reused) {
  const Statement* statement = first_that_differs(statements, fresh, reused);
  if (statement == nullptr) return;
  throw CannotTest(statement->origin + ": this gives another result once the operation has run",
                   "Remove `read-only`. The operation leaves something behind, such as a held "
                   "cursor, a change to a temporary object, or pruned pages.");
}

}  // namespace

Run run_example(ReusedCluster& reused, const Case& example, const Target& target,
                const Side& side) {
  const Script script = target.script(example);
  const RunInput input{example, target, script, side};
  try {
    Run run = execute_run(reused, input, RunKind::clean);
    // A busy machine must not decide which side is which.
    return run.loss && run.loss->needs_repeat ? execute_run(reused, input, RunKind::clean)
                                              : std::move(run);
  } catch (const UnfitCase&) {
    throw CannotTest(target.name + " cannot be set up with the default settings",
                     "Make its set-up smaller.");
  }
}

void require_sound_sql(ReusedCluster& reused, const Case& example, const Target& target) {
  const Script script = target.script(example);
  const Statements statements = script.steps + script.observations;
  const auto run_afresh = [&] {
    reused.invalidate_fixture();
    Run run = run_example(reused, example, target, reference);
    require_no_error(statements, run);
    return run;
  };
  const Run first = run_afresh();
  const Run second = run_afresh();
  if (is_inconclusive(first) || is_inconclusive(second)) return;

  require_repeatable(target, statements, first, second);
  require_relations(target, first);
  if (script.effect == Effect::none)
    require_reusable(statements, first, run_example(reused, example, target, reference));
}

void try_events(ReusedCluster& reused, const Target& target) {
  if (target.sql.empty() || target.events.empty()) return;
  Case example = example_of(target, 1);
  const Run undisturbed = run_example(reused, example, target, reference);
  const auto visit = std::ranges::find_if(undisturbed.trace, [](const TraceRecord& record) {
    return is_visit(record) && record.relation >= 0 && !record.by_worker;
  });
  if (visit == undisturbed.trace.end()) return;
  const Values address{{"relation", target.relations.at(visit->relation)},
                       {"block", Number{visit->block}},
                       {"attempt", Number{1}}};
  for (const EventKind& event : target.events) {
    example.events = {{event.name, address}};
    run_example(reused, example, target, reference);
  }
}

}  // namespace streamcheck
