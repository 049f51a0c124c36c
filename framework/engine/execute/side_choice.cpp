#include "framework/engine/execute/side_choice.h"

#include <fmt/core.h>

#include "framework/engine/execute/example_runs.h"
#include "framework/model/cases/schema.h"

namespace streamcheck {
namespace {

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

SideChoice sides_from(Executor& executor, const Target& target, const Case& example,
                      const Run& own) {
  ReusedCluster& reused = executor.tested_cluster();
  const bool server_streams = has_mark_on_path(own, Mark::begin, example);
  const bool server_loops = has_mark_on_path(own, Mark::visit, example);

  if (executor.has_baseline()) {
    if (!server_streams && !server_loops && !ended_early(own)) {
      if (target.sql.empty()) return {.skipped = "this server does not stream it"};
      refuse_unreached(target);
    }
    const int baseline_major = executor.legacy_cluster().server().install().release.major;
    return {{LegacyBy::baseline, StreamifiedBy::server,
             baseline_major != reused.server().install().release.major}};
  }
  if (server_streams) return {{LegacyBy::reference, StreamifiedBy::server}};
  if (target.has_bundled_implementation) {
    const Run bundled = run_example(reused, example, target, {.bundled = true});
    if (!has_mark_on_path(bundled, Mark::hand_over, example) && !ended_early(bundled))
      refuse_unreached(target);
    return {{LegacyBy::server, StreamifiedBy::bundled}};
  }
  if (ended_early(own)) return {{LegacyBy::reference, StreamifiedBy::server}};
  if (!target.sql.empty() || (!server_loops && own.reads.empty())) refuse_unreached(target);
  return {.skipped = "this server does not stream it"};
}

}  // namespace

SideChoice choose_sides(Executor& executor, const Target& target) {
  ReusedCluster& reused = executor.tested_cluster();
  for (const Server* server : {&reused.server(), &executor.legacy_cluster().server()}) {
    if (const auto extension = server->missing_extension(target)) {
      return {.skipped = fmt::format("PostgreSQL {} lacks the extension {}",
                                     server->install().version, *extension)};
    }
  }
  const Case example = example_of(target, 1);
  if (!target.sql.empty()) require_sound_sql(reused, example, target);
  const Run own = run_example(reused, example, target, {});
  SideChoice choice = sides_from(executor, target, example, own);
  for (const RelationState& relation : own.relations) {
    choice.example_blocks =
        std::max<Number>({choice.example_blocks, relation.blocks_before, relation.blocks_after});
  }
  return choice;
}

}  // namespace streamcheck
