// Both sides give the same rows, statistics and errors and, where they write, the same masked
// pages in every fork and the same blocks in WAL.
//
// Excused: pages and statistics when an event raced with look-ahead, the major versions differ or
// the path changes pages without dirtying them; and a baseline that misses the expectation which
// the build under test meets.

#include "properties/comparison.h"
#include "properties/expectation.h"

namespace streamcheck::properties {
namespace {

void judge(const Trial& trial, Verdict& verdict) {
  const Run& legacy = trial.legacy.clean;
  const Run& streamified = trial.streamified.clean;
  if (is_void(legacy) || is_void(streamified)) return;
  if (trial.sides.legacy_by == LegacyBy::baseline && !trial.script.may_fail &&
      unmet_expectation(trial.script, legacy)) {
    verdict.excused.insert("the baseline misses the expectation");
    return;
  }
  const bool physical =
      !trial.sides.majors_differ && physically_comparable(trial.script, legacy, streamified);
  if (!physical) {
    verdict.excused.insert(trial.sides.majors_differ ? "pages and statistics across major versions"
                           : trial.script.pages_depend_on_eviction
                               ? "pages that the path changes without dirtying them"
                               : "pages and statistics where an event raced");
  }
  if (auto difference = first_difference(trial.script, {legacy, "the legacy side"},
                                         {streamified, "on the streamified side"}, physical)) {
    verdict.violations.push_back(*difference);
  }
}

}  // namespace

Property same_result() {
  return {"same-result",
          "both sides give the same rows, statistics, errors, pages and blocks in WAL", judge};
}

}  // namespace streamcheck::properties
