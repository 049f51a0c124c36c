#include "framework/engine/execute/side_choice.h"

#include <fmt/core.h>

#include "framework/engine/execute/example_runs.h"
#include "framework/evidence/runs.h"
#include "framework/schema/schema.h"

namespace streamcheck {
namespace {

// A build that fails even the example is for the properties to judge.
bool ended_early(const Run& run) {
  return run.crash_or_hang || run.error;
}

[[noreturn]] void refuse_unreached(const Target& target) {
  throw TargetBroken(
      fmt::format("{} never reached its code path: no stream handed over a block of {}",
                  target.name, target.relations.front()),
      target.sql.empty()
          ? "If your patch renames or bypasses the path, adapt the target or leave it out."
          : "Check with EXPLAIN that the operation reads it through a stream, or give --baseline.");
}

SideChoice sides_from(Executor& executor, const Target& target, const Case& example, const Run& own,
                      const RunOptions& options) {
  ReusedCluster& reused = executor.tested_cluster();
  const bool server_streams = has_mark_on_path(own, Mark::begin, example);
  const bool server_loops = has_mark_on_path(own, Mark::visit, example);

  if (executor.has_baseline() && !target.is_not_in_baseline) {
    const bool can_be_compared = server_loops && !target.is_streamed_by_patches_only;
    if (!server_streams && !can_be_compared && !ended_early(own) && !target.is_recorded) {
      if (!target.sql.empty()) refuse_unreached(target);
      const Run baseline =
          run_example(executor.legacy_cluster(), executor.for_legacy(example), target, {}, options);
      return {.skipped = "this server does not stream it",
              .only_baseline_streams = has_mark_on_path(baseline, Mark::begin, example)};
    }
    const int baseline_major = executor.legacy_cluster().server().install().release.major;
    return {{LegacyBy::baseline, StreamifiedBy::server,
             baseline_major != reused.server().install().release.major}};
  }
  if (server_streams || target.is_recorded) return {{LegacyBy::reference, StreamifiedBy::server}};
  if (target.has_bundled_implementation) {
    const Run bundled = run_example(reused, example, target, {.bundled = true}, options);
    if (!has_mark_on_path(bundled, Mark::hand_over, example) && !ended_early(bundled))
      refuse_unreached(target);
    return {{LegacyBy::server, StreamifiedBy::bundled}};
  }
  if (ended_early(own)) return {{LegacyBy::reference, StreamifiedBy::server}};
  if (!target.sql.empty() || (!server_loops && own.reads.empty())) refuse_unreached(target);
  return {.skipped = "this server does not stream it"};
}

// In the middle of the path's own blocks if it has any, since its first may be read before it
// begins.
std::optional<TraceRecord> visit_for_an_event(const Run& run) {
  std::vector<TraceRecord> visits;
  std::ranges::copy_if(run.trace, std::back_inserter(visits), [](const TraceRecord& record) {
    return is_visit(record) && record.relation >= 0 && !record.by_worker &&
           record.block <= max_block_number;
  });
  if (visits.empty()) return {};
  const std::int8_t path = std::ranges::min(visits, {}, &TraceRecord::relation).relation;
  std::erase_if(visits, [&](const TraceRecord& record) { return record.relation != path; });
  const auto is_streamed = [](const TraceRecord& record) { return record.mark == Mark::hand_over; };
  if (std::ranges::any_of(visits, is_streamed)) std::erase_if(visits, std::not_fn(is_streamed));
  return visits[visits.size() / 2];
}

}  // namespace

SideChoice choose_sides(Executor& executor, const Target& target, const RunOptions& options,
                        const std::string& io_method) {
  ReusedCluster& reused = executor.tested_cluster();
  for (const Server* server : {&reused.server(), &executor.legacy_cluster().server()}) {
    if (const auto extension = server->missing_extension(target)) {
      return {.skipped = fmt::format("PostgreSQL {} lacks the extension {}",
                                     server->install().version, *extension)};
    }
  }
  Case example = example_of(target, 1);
  example.io_method = io_method;
  std::optional<ExampleCheck> check;
  if (!target.sql.empty() && !target.is_recorded)
    check = check_users_example(reused, example, target, options);
  if (target.is_recorded && executor.has_baseline() && !target.is_not_in_baseline)
    check = {
        run_example(executor.legacy_cluster(), executor.for_legacy(example), target, {}, options)};
  const Run* earlier_run = check && !check->by_legacy.crash_or_hang ? &check->by_legacy : nullptr;
  // A built-in example takes milliseconds, so its hang needs no long wait.
  const RunOptions watching{
      .statement_limit = options.statement_limit / (target.sql.empty() ? 5 : 1),
      .watches_the_patch = true};
  const Run own = run_example(reused, example, target, {}, watching, earlier_run);
  SideChoice choice = sides_from(executor, target, example, own, options);
  choice.example_is_lost = own.crash_or_hang.has_value();
  choice.io_method_of_the_example = io_method;
  choice.example_points = own.points_run.at_all;
  choice.major = reused.server().install().release.major;
  choice.segment_blocks = executor.segment_blocks();
  if (check) choice.unsteady_error = check->unsteady_error;
  choice.example_visit = visit_for_an_event(own);
  if (!target.sql.empty())
    choice.can_be_copied =
        choice.example_visit && gives_the_same_in_a_copy(reused, target, *choice.example_visit);
  choice.example_has_ring = std::ranges::any_of(own.trace, [](const TraceRecord& record) {
    return record.relation == 0 && record.ring_blocks > 0;
  });
  for (const RelationState& relation : own.relations) {
    choice.example_blocks =
        std::max<Number>({choice.example_blocks, relation.blocks_before, relation.blocks_after});
  }
  return choice;
}

}  // namespace streamcheck
