// The target's own expectation holds, on both sides. The reference reader shares the consumer's
// code, so this is the only property that sees a bug which both sides have.
//
// Excused: a baseline's shortfall, and an error of a user's operation, which same-result compares.

#include "properties/expectation.h"

namespace streamcheck::properties {
namespace {

void judge(const Trial& trial, Verdict& verdict) {
  const Run& clean = trial.streamified.clean;
  if (trial.script.may_fail && !trial.tested.sql.empty() && clean.error && !is_void(clean))
    verdict.excused.insert("the operation fails without a fault, so `expect` is not checked");
  const auto legacy = shortfall_of(trial.script, trial.legacy.clean);
  const auto streamified = shortfall_of(trial.script, trial.streamified.clean);
  if (!streamified && (!legacy || trial.sides.legacy_by == LegacyBy::baseline)) return;
  Violation violation = streamified ? *streamified : *legacy;
  const char* side = !streamified ? "on the legacy side, "
                     : legacy && legacy->message == streamified->message
                         ? "on both sides, "
                         : "on the streamified side, ";
  violation.message = side + violation.message;
  verdict.violations.push_back(violation);
}

}  // namespace

Property expected_result() {
  return {"expected-result", "the target's own expectation holds on both sides", judge};
}

}  // namespace streamcheck::properties
