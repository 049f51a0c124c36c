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
      unmet_expectation(execution.script, legacy)) {
    return excused("the baseline misses the expectation");
  }
  const bool physical = !execution.sides.majors_differ &&
                        physically_comparable(execution.script, legacy, streamified);
  Verdict verdict =
      held_unless(first_difference(execution.script, {legacy, "the legacy side"},
                                   {streamified, "on the streamified side"}, physical));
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
  return {"same-result",
          "both sides give the same rows, statistics, errors, pages and blocks in WAL", judge};
}

}  // namespace streamcheck::properties::same_result
