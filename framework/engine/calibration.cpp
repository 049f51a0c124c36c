#include "framework/engine/calibration.h"

#include "framework/engine/rehearsal.h"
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

Calibration calibrate(Runner& runner, const Target& target) {
  Rig& rig = runner.tested_rig();
  for (const Server* server : {&rig.server(), &runner.legacy_rig().server()}) {
    if (const auto extension = server->missing_extension(target)) {
      return {.skipped = fmt::format("PostgreSQL {} lacks the extension {}",
                                     server->install().version, *extension)};
    }
  }
  const Case example = example_of(target, 1);
  if (!target.sql.empty()) require_sound_sql(rig, example, target);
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
