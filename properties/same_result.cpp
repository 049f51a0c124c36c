// Both sides give the same rows, statistics and errors and, where they write, the same masked
// pages in every fork and the same blocks in WAL. So they do beside a writer, if both had the same
// schedule.

#include "framework/evidence/runs.h"
#include "properties/evidence/comparison.h"
#include "properties/evidence/expectation.h"
#include "properties/evidence/fired_faults.h"
#include "properties/observations/differences.h"

namespace streamcheck::properties::same_result {
namespace {

// Each passing of the turn. Gives nothing if one depended on what was in flight or locked, which
// differs between the sides.
std::optional<std::vector<std::array<int, 4>>> turns_of(const Run& run) {
  std::vector<std::array<int, 4>> turns;
  for (const TraceRecord& record : run.trace) {
    if (record.mark != Mark::turn) continue;
    const auto cause = static_cast<TurnCause>(record.requested);
    if (cause == TurnCause::read_gate || cause == TurnCause::staged_gate ||
        cause == TurnCause::wait)
      return {};
    turns.push_back({record.actor, record.statement, record.requested, record.count});
  }
  return turns;
}

std::optional<Excuse> why_layout_differs(const Execution& execution, const Run& legacy,
                                         const Run& run) {
  return execution.sides.majors_differ ? Excuse::major_versions
                                       : why_layout_varies(execution.script, legacy, run);
}

Verdict judge_beside_a_writer(const Execution& execution) {
  const std::optional<Run>& legacy = execution.legacy.faulted;
  const std::optional<Run>& run = execution.streamified.faulted;
  if (!run || !run->had_a_writer) return {};
  if (!legacy || is_inconclusive(*legacy) || is_inconclusive(*run))
    return unchecked(inconclusive_run);
  const auto is_upset = [](const Run& side) {
    return fired_kinds(side) != 0 || side.may_be_half_done || side.was_cancelled;
  };
  if (!turns_of(*run) || turns_of(*run) != turns_of(*legacy) || is_upset(*run) ||
      is_upset(*legacy) || was_disrupted(execution.tested, *run))
    return unchecked("the two sides could not be given the same schedule");
  return differences(
      execution, results_in, {.has_layout = !why_layout_differs(execution, *legacy, *run)},
      {*legacy, on_the_legacy_side(execution.sides)},
      {*run, std::string("beside a writer ") + on_the_streamified_side(execution.sides)});
}

Verdict judge(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& streamified = execution.streamified.clean;
  if (is_inconclusive(legacy) || is_inconclusive(streamified))
    return not_applicable(inconclusive_run);
  if (execution.sides.legacy_by == LegacyBy::baseline && !execution.script.may_fail &&
      !unmet_expectations(execution.script, legacy).empty() &&
      unmet_expectations(execution.script, streamified).empty()) {
    return not_applicable("the baseline misses the expectation, which this build meets");
  }
  const std::optional<Excuse> excuse = why_layout_differs(execution, legacy, streamified);
  Verdict verdict = differences(execution, results_in, {.has_layout = !excuse});
  if (verdict.status == Verdict::held && legacy.error)
    return not_applicable("a step fails on both sides, so nothing after it is compared");
  if (legacy.pages_unreadable) verdict += unchecked("the pages cannot be read on the legacy side");
  if (excuse) verdict += excused(*excuse);
  return verdict += judge_beside_a_writer(execution);
}

}  // namespace

Property property() {
  return {.name = "same-result",
          .promise = "both sides give the same rows, statistics, errors, pages and blocks in WAL",
          .judge = judge,
          .judges_clean_runs_only = true};
}

}  // namespace streamcheck::properties::same_result
