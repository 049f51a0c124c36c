// Blocks added during the operation are visited where the legacy code must visit them.
//
// Excused: growth that may have come after the path's last look at the size. Where an event races,
// the two sides may grow differently, and only the target's own list of blocks counts.

#include <fmt/format.h>

#include "framework/evidence/runs.h"
#include "framework/model/names.h"
#include "framework/schema/schema.h"
#include "properties/evidence/comparison.h"

namespace streamcheck::properties::sees_growth {
namespace {

// A block that is read without the stream may be read after the scan, as a metapage is.
bool grew_while_on_the_path(const Run& run) {
  bool after_hand_over = false;
  for (const TraceRecord& record : run.trace) {
    if (record.mark != Mark::event) {
      after_hand_over = record.mark == Mark::hand_over;
    } else if (!after_hand_over || record.overlapped || record.relation != 0) {
      return false;
    }
  }
  return true;
}

Verdict judge(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& run = execution.streamified.clean;
  if (!completed(run)) return not_applicable(unfinished_run);
  const Number size_before = run.relations.front().blocks_before;
  if (run.relations.front().blocks_after <= size_before)
    return not_applicable("the relation did not grow");

  std::set<Number> due;
  const bool by_own_list = !run.must_visit.empty() && grew_while_on_the_path(run);
  const bool by_legacy = completed(legacy) && !execution.sides.majors_differ &&
                         !why_layout_varies(execution.script, legacy, run);
  if (!by_own_list && !by_legacy) return not_applicable("the two sides may have grown differently");
  if (by_own_list) {
    for (const std::string& block : run.must_visit) due.insert(std::stoll(block));
  }
  if (by_legacy) due.merge(visited_blocks(legacy));

  const std::set<Number> seen = visited_blocks(run);
  const auto missed = std::find_if(due.lower_bound(size_before), due.end(),
                                   [&](Number block) { return !seen.contains(block); });
  if (missed == due.end()) return held();
  return violated({"new-block-missed",
                   fmt::format("{} grew from {} to {} blocks, and block {} was never visited",
                               execution.relations.front(), size_before,
                               run.relations.front().blocks_after, *missed)});
}

bool is_due(const Target& target, const SideChoice& choice) {
  const EventKind* growth = find_named(target.events, "grow");
  if (growth == nullptr || !target.sql.empty()) return false;
  return (!growth->races && !choice.sides.majors_differ) ||
         !target.script(example_of(target, 1)).must_visit_query.empty();
}

}  // namespace

Property property() {
  return {.name = "sees-growth",
          .promise = "blocks added during the operation are visited where legacy must visit them",
          .judge = judge,
          .judges_clean_runs_only = true,
          .is_due = is_due};
}

}  // namespace streamcheck::properties::sees_growth
