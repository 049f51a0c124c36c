// The target's own expectation holds, on both sides. The reference reader shares the consumer's
// code, so this is the only property that sees a bug which both sides have.
//
// Excused: a baseline's shortfall, and an error of a user's operation, which same-result
// compares, unless the server calls it internal.

#include "framework/evidence/runs.h"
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
    verdict =
        execution.tested.sql.empty()
            ? not_applicable("the steps fail without a fault, as the case allows")
            : not_applicable("the operation fails without a fault, so `expect` is not checked");
  }
  if (!execution.script.unchecked.empty()) verdict += unchecked(execution.script.unchecked);
  if (!clean.predictions.empty() && !execution.script.has_fixed_predictions &&
      has_mark(clean, Mark::event))
    verdict += unchecked("an event has outdated a prediction");

  const std::vector<Violation> legacy = shortfalls_of(execution.script, execution.legacy.clean);
  const std::vector<Violation> streamified = shortfalls_of(execution.script, clean);
  const bool is_legacys = streamified.empty() && execution.sides.legacy_by != LegacyBy::baseline;
  const Sides& sides = execution.sides;
  const char* both_sides =
      sides.legacy_by == LegacyBy::baseline ? "on both builds" : "with and without the stream";
  for (Violation violation : is_legacys ? legacy : streamified) {
    const char* side = is_legacys ? on_the_legacy_side(sides)
                       : std::ranges::count(legacy, violation.message, &Violation::message) > 0
                           ? both_sides
                           : on_the_streamified_side(sides);
    if (violation.wrong_value.empty()) violation.wrong_value = violation.message;
    violation.message.insert(0, std::string(side) + ", ");
    verdict += violated(violation);
  }
  return verdict;
}

}  // namespace

Property property() {
  return {.name = "expected-result",
          .promise = "the target's own expectation holds on both sides",
          .judge = judge,
          .judges_clean_runs_only = true};
}

}  // namespace streamcheck::properties::expected_result
