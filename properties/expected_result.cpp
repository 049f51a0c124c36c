// The target's own expectation holds, on both sides. The reference reader shares the consumer's
// code, so this is the only property that sees a bug which both sides have.
//
// Excused: a baseline's shortfall, and an error of a user's operation, which same-result compares.

#include "properties/expectation.h"
#include "properties/fired_faults.h"

namespace streamcheck::properties {
namespace {

void judge(const Trial& trial, Verdict& verdict) {
  for (const Outcome* outcome : own_outcomes(trial)) {
    const Run& run = outcome->clean;
    if (is_void(run) || (run.error && trial.script.may_fail)) continue;
    if (auto violation = unmet_expectation(trial.script, run)) {
      const bool is_legacy = outcome == &trial.legacy;
      violation->message =
          (is_legacy ? "on the legacy side, " : "on the streamified side, ") + violation->message;
      verdict.violations.push_back(*violation);
      return;
    }
  }
}

}  // namespace

Property expected_result() {
  return {"expected-result", "the target's own expectation holds on both sides", judge};
}

}  // namespace streamcheck::properties
