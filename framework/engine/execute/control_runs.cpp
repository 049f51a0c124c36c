#include "framework/engine/execute/control_runs.h"

#include "framework/evidence/runs.h"
#include "framework/model/cases/fixed_settings.h"

namespace streamcheck {
namespace {

Entries other_cache_state(const Execution& execution) {
  Entries cached;
  const std::vector<RelationState>& relations = execution.legacy.clean.relations;
  for (std::size_t index = 0; execution.tested.cached.empty() && index < relations.size();
       ++index) {
    const Number count = std::min<Number>(relations[index].blocks_before, default_pool_blocks);
    cached.push_back({execution.relations[index],
                      {{"first", relations[index].blocks_before - count},
                       {"count", count},
                       {"stride", Number{1}}}});
  }
  return cached;
}

}  // namespace

std::shared_ptr<const ControlRun> control_run(Executor& executor, const Execution& execution,
                                              const Target& target, ControlKind kind,
                                              RunOptions options) {
  const bool is_streamified = kind == ControlKind::streamified_again;
  const bool by_baseline = execution.sides.legacy_by == LegacyBy::baseline && !is_streamified;
  ReusedCluster& reused = by_baseline ? executor.legacy_cluster() : executor.tested_cluster();
  Case tested = by_baseline ? executor.for_legacy(execution.tested) : execution.tested;
  Side side =
      is_streamified ? streamified_side(execution.sides, tested) : legacy_side(execution.sides);
  if (kind == ControlKind::eager) side.reader = Reader::eager;
  if (kind == ControlKind::other_cache) tested.cached = other_cache_state(execution);
  // Object and process ids, times and paths differ between two clusters, as the two sides' may be.
  if (kind == ControlKind::again && target.is_recorded) reused.discard();
  // What the streamified side has done to a shared fixture must not pass for noise.
  if (kind == ControlKind::other_cache || (kind == ControlKind::again && !by_baseline))
    reused.invalidate_fixture();
  options = {.statement_limit = options.statement_limit,
             .breakage = by_baseline ? nullptr : options.breakage,
             .keeps_pages = execution.keeps_pages,
             .flushes_first = kind == ControlKind::other_cache};
  try {
    if (is_streamified) {
      // A crash or a fault may have ended the backend since, and a new one has yet to acquire what
      // it acquires once.
      Script first = execution.script;
      first.crashes_before_observing = false;
      execute_run(reused, {tested, target, first, side, options, &execution.legacy.clean},
                  RunKind::clean);
    }
    Run run = execute_run(
        reused, {tested, target, execution.script, side, options, &execution.legacy.clean},
        RunKind::clean);
    if (is_inconclusive(run) || run.steps.size() != execution.legacy.clean.steps.size())
      return nullptr;
    return std::make_shared<ControlRun>(ControlRun{kind, std::move(run)});
  } catch (const UnfitCase&) {
    return nullptr;
  }
}

}  // namespace streamcheck
