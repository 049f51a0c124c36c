// Reads that are cut short at a block boundary, or delayed, change nothing.
//
// A run in which any other fault fired is left to errors-surface.

#include "properties/comparison.h"
#include "properties/fired_faults.h"

namespace streamcheck::properties {
namespace {

void judge(const Trial& trial, Verdict& verdict) {
  for (const Outcome* outcome : own_outcomes(trial)) {
    if (!outcome->faulted) continue;
    const Run& clean = outcome->clean;
    const Run& faulted = *outcome->faulted;
    if (is_void(faulted) || fired_kinds(faulted) == 0 || was_disrupted(trial.tested, faulted) ||
        !failed_reads(trial.tested, faulted).empty()) {
      continue;
    }
    if (auto difference = first_difference(trial.script, {clean, "the clean run"},
                                           {faulted, "under short or late reads"},
                                           physically_comparable(trial.script, clean, faulted))) {
      if (faulted.error) difference->detail = "error";
      verdict.violations.push_back(*difference);
    }
  }
}

}  // namespace

Property short_reads_invisible() {
  return {"short-reads-invisible",
          "reads cut short at a block boundary, or delayed, change nothing", judge};
}

}  // namespace streamcheck::properties
