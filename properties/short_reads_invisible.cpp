// Reads that are cut short at a block boundary, or delayed, change nothing. Nor does the exit of an
// I/O worker.
//
// A run in which any other fault fired is left to errors-surface, and one with a schedule to
// any-schedule.

#include "framework/evidence/runs.h"
#include "properties/evidence/comparison.h"
#include "properties/evidence/fired_faults.h"
#include "properties/observations/differences.h"

namespace streamcheck::properties::short_reads_invisible {
namespace {

Verdict judge_outcome(const Execution& execution, const Outcome& outcome) {
  if (!outcome.faulted || fired_kinds(*outcome.faulted) == 0)
    return not_applicable("no read was cut short or delayed");
  const Run& faulted = *outcome.faulted;
  if (is_scheduled(faulted))
    return not_applicable("the run has a schedule, which any-schedule judges");
  if (is_inconclusive(faulted)) return not_applicable(inconclusive_run);
  if (was_disrupted(execution.tested, faulted) ||
      !failed_reads(execution.tested, faulted).empty() || !calls_that_may_fail(faulted).empty())
    return not_applicable("a read or the statement was made to fail, which errors-surface judges");
  Verdict verdict =
      same_as_clean_run(execution, outcome.clean,
                        {faulted, faulted.failed_calls.empty() ? "under short or late reads"
                                                               : "after an I/O worker has left"});
  if (faulted.error && !verdict.violations.empty())
    verdict.violations.front().detail = "error-" + stable_title(faulted.error->message);
  return verdict;
}

Verdict judge(const Execution& execution) {
  Verdict verdict;
  for (const Outcome* outcome : own_outcomes(execution))
    verdict += judge_outcome(execution, *outcome);
  return verdict;
}

}  // namespace

Property property() {
  return {"short-reads-invisible",
          "reads cut short at a block boundary, or delayed, change nothing", judge};
}

}  // namespace streamcheck::properties::short_reads_invisible
