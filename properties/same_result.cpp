// Both sides give the same rows, statistics and errors and, where they write, the same masked
// pages in every fork and the same blocks in WAL.
//
// Excused: pages and statistics when an event raced with look-ahead, the major versions differ or
// the path changes pages without dirtying them; and a baseline that misses the expectation which
// the build under test meets.

#include "properties/evidence/comparison.h"
#include "properties/evidence/expectation.h"

namespace streamcheck::properties::same_result {
namespace {

Verdict judge(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& streamified = execution.streamified.clean;
  if (is_inconclusive(legacy) || is_inconclusive(streamified))
    return not_applicable(inconclusive_run);
  if (execution.sides.legacy_by == LegacyBy::baseline && !execution.script.may_fail &&
      !unmet_expectations(execution.script, legacy).empty()) {
    return excused("the baseline misses the expectation");
  }
  const bool physical = !execution.sides.majors_differ &&
                        physically_comparable(execution.script, legacy, streamified);
  Verdict verdict =
      held_unless(first_difference(execution.script, {legacy, "the legacy side"},
                                   {streamified, "on the streamified side"}, physical));
  if (verdict.status == Verdict::held && legacy.error)
    return not_applicable("a step fails on both sides, so nothing after it is compared");
  if (legacy.pages_unreadable) verdict += unchecked("the pages cannot be read on the legacy side");
  if (!physical) {
    verdict += excused(execution.sides.majors_differ ? "pages and statistics across major versions"
                       : execution.script.pages_depend_on_eviction
                           ? "pages that the path changes without dirtying them"
                           : "pages and statistics where an event raced");
  }
  return verdict;
}

}  // namespace

Property property() {
  return {.name = "same-result",
          .promise = "both sides give the same rows, statistics, errors, pages and blocks in WAL",
          .judge = judge,
          .judges_clean_runs_only = true};
}

}  // namespace streamcheck::properties::same_result
