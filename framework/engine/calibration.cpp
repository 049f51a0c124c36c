#include "framework/engine/calibration.h"

#include "framework/model/schema.h"

namespace streamcheck {
namespace {

bool has_on_path(const Run& run, Mark mark, bool on_any_relation = false) {
  return std::ranges::any_of(run.trace, [&](const TraceRecord& record) {
    return record.mark == mark && (on_any_relation ? record.relation >= 0 : record.relation == 0);
  });
}

// A user's target may stream any of its relations.
bool streamed(const Run& run, const Case& tested) {
  return has_on_path(run, Mark::hand_over, !tested.sql.empty());
}

Run run_example(Rig& rig, const Case& example, const Target& target, const Side& side) {
  const Script script = target.script(example);
  try {
    Run run = run_pass(rig, {example, target, script, side}, Pass::clean);
    // A busy machine must not decide which side is which.
    if (run.loss && run.loss->hang)
      run = run_pass(rig, {example, target, script, side}, Pass::clean);
    if (run.error && script.may_fail && side.reader == Reader::reference) {
      throw CannotTest(
          fmt::format("{}: {}", script.steps.at(run.steps.size() - 1).origin, run.error->message),
          "Correct the statement.");
    }
    return run;
  } catch (const UnfitCase&) {
    throw CannotTest(target.name + " cannot be set up with the default settings",
                     "Make its set-up smaller.");
  }
}

// A user's SQL may call now() or random(), and would then differ from any second side.
void require_repeatable(Rig& rig, const Case& example, const Target& target) {
  const Script script = target.script(example);
  const Run first = run_example(rig, example, target, {Reader::reference});
  rig.spoil_fixture();
  const Run second = run_example(rig, example, target, {Reader::reference});
  if (is_void(first) || is_void(second)) return;

  const Statements statements = script.steps + script.observations;
  const std::vector<Result> once = first.steps + first.observations;
  const std::vector<Result> again = second.steps + second.observations;
  for (std::size_t index = 0; index < statements.size(); ++index) {
    const Statement& statement = statements[index];
    if (once[index].error) {
      throw CannotTest(fmt::format("{}: {}", statement.origin, once[index].error->message),
                       "Correct the statement.");
    }
    if (statement.compare == Compare::ignored ||
        std::ranges::is_permutation(once[index].rows, again[index].rows))
      continue;
    throw CannotTest(statement.origin + ": this gives other rows each time that the target is run",
                     "Leave out times, object ids and other values that change.");
  }
  for (std::size_t index = 0; index < first.relations.size(); ++index) {
    if (first.relations[index].file_number != 0 || first.relations[index].blocks_after > 0 ||
        target.relations[index].ends_with(":toast"))
      continue;
    throw CannotTest(fmt::format("{}: there is no relation `{}` with storage", target.name,
                                 target.relations[index]),
                     "Correct the `relations` marker.");
  }
  if (first.pages_before == second.pages_before && first.pages_after != second.pages_after) {
    throw CannotTest(target.name + ": the operation writes other pages each time that it is run",
                     "Leave out times, object ids and other values that change.");
  }
}

// A build that fails even the example is for the properties to judge.
bool ended_early(const Run& run) {
  return run.loss || run.error;
}

[[noreturn]] void refuse_unreached(const Target& target) {
  throw CannotTest(
      fmt::format("{} never reached its code path: no stream handed over a block of {}",
                  target.name, target.relations.front()),
      target.sql.empty()
          ? "If your patch renames or bypasses the path, adapt the target or leave it out."
          : "Check with EXPLAIN that the operation reads it through a stream, or give --baseline.");
}

Calibration choose_sides(Runner& runner, const Target& target, const Case& example,
                         const Run& own) {
  Rig& rig = runner.tested_rig();
  const bool server_streams = has_on_path(own, Mark::begin, !target.sql.empty());
  const bool server_loops = has_on_path(own, Mark::visit, !target.sql.empty());

  if (runner.has_baseline()) {
    if (!server_streams && !server_loops && !ended_early(own)) {
      if (target.sql.empty()) return {.skipped = "this server does not stream it"};
      refuse_unreached(target);
    }
    const int baseline_major = runner.legacy_rig().server().install().release.major;
    return {{LegacyBy::baseline, StreamifiedBy::server,
             baseline_major != rig.server().install().release.major}};
  }
  if (server_streams) return {{LegacyBy::reference, StreamifiedBy::server}};
  if (target.has_bundled_implementation) {
    const Run bundled = run_example(rig, example, target, {.bundled = true});
    if (!streamed(bundled, example) && !ended_early(bundled)) refuse_unreached(target);
    return {{LegacyBy::server, StreamifiedBy::bundled}};
  }
  if (ended_early(own)) return {{LegacyBy::reference, StreamifiedBy::server}};
  if (!target.sql.empty() || (!server_loops && own.reads.empty())) refuse_unreached(target);
  return {.skipped = "this server does not stream it"};
}

}  // namespace

Calibration calibrate(Runner& runner, const Target& target, const std::string& io_method) {
  Rig& rig = runner.tested_rig();
  for (const Server* server : {&rig.server(), &runner.legacy_rig().server()}) {
    if (const auto extension = server->missing_extension(target)) {
      return {.skipped = fmt::format("PostgreSQL {} lacks the extension {}",
                                     server->install().version, *extension)};
    }
  }
  Case example = example_of(target, 1);
  example.io_method = io_method;
  if (!target.sql.empty()) require_repeatable(rig, example, target);
  const Run own = run_example(rig, example, target, {});
  Calibration calibration = choose_sides(runner, target, example, own);
  for (const RelationState& relation : own.relations) {
    calibration.example_blocks = std::max<Number>(
        {calibration.example_blocks, relation.blocks_before, relation.blocks_after});
  }
  return calibration;
}

bool reached_path(const Trial& trial) {
  const Run& run = trial.streamified.clean;
  return streamed(run, trial.tested) || (trial.sides.legacy_by == LegacyBy::baseline &&
                                         has_on_path(run, Mark::visit, !trial.tested.sql.empty()));
}

}  // namespace streamcheck
