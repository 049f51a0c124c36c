// The target's own expectation holds, on both sides. The reference reader shares the consumer's
// code, so this is the only property that sees a bug which both sides have.
//
// Excused: a baseline's shortfall, and an error of a user's operation, which same-result compares.

#include "properties/evidence/comparison.h"
#include "properties/evidence/expectation.h"

namespace streamcheck::properties::expected_result {
namespace {

Verdict judge(const Execution& execution) {
  const Run& clean = execution.streamified.clean;
  Verdict verdict = held();
  if (is_inconclusive(clean)) {
    verdict = not_applicable(inconclusive_run);
  } else if (execution.script.may_fail && clean.error) {
    verdict = execution.tested.sql.empty()
                  ? not_applicable("the steps fail without a fault, as the case allows")
                  : excused("the operation fails without a fault, so `expect` is not checked");
  }
  const auto legacy = shortfall_of(execution.script, execution.legacy.clean);
  const auto streamified = shortfall_of(execution.script, execution.streamified.clean);
  if (!streamified && (!legacy || execution.sides.legacy_by == LegacyBy::baseline)) return verdict;
  Violation violation = streamified ? *streamified : *legacy;
  const char* side = !streamified ? "on the legacy side, "
                     : legacy && legacy->message == streamified->message
                         ? "on both sides, "
                         : "on the streamified side, ";
  violation.message = side + violation.message;
  return verdict += violated(violation);
}

}  // namespace

Property property() {
  return {"expected-result", "the target's own expectation holds on both sides", judge};
}

}  // namespace streamcheck::properties::expected_result
