// Without faults, the streamified side visits and reads no block that legacy skips, its look-ahead
// aside, and reads none more often than it asks for it.

#include "framework/evidence/runs.h"
#include "framework/schema/schema.h"
#include "properties/evidence/comparison.h"
#include "properties/observations/differences.h"

namespace streamcheck::properties::read_budget {
namespace {

Verdict judge(const Execution& execution) {
  const Run& legacy = execution.legacy.clean;
  const Run& run = execution.streamified.clean;
  if (!completed(legacy) || !completed(run)) return not_applicable(unfinished_run);
  if (execution.sides.majors_differ) return excused(Excuse::major_versions);
  if (has_mark(legacy, Mark::event) || has_mark(run, Mark::event))
    return excused(Excuse::another_backend);
  if (run.had_cache_flushes) return excused(Excuse::what_is_cached);
  if (const auto excuse = execution.script.work_varies) return excused(*excuse);
  return differences(execution, reads_in, {});
}

bool is_due(const Target& target, const SideChoice& choice) {
  return !choice.sides.majors_differ && !target.script(example_of(target, 1)).work_varies;
}

}  // namespace

Property property() {
  return {
      .name = "read-budget",
      .promise =
          "no more reads than legacy beyond the look-ahead, and none of a block that legacy skips",
      .judge = judge,
      .judges_clean_runs_only = true,
      .is_due = is_due};
}

}  // namespace streamcheck::properties::read_budget
