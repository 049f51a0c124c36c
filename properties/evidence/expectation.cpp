#include "properties/evidence/expectation.h"

#include <fmt/format.h>

#include "properties/evidence/comparison.h"

namespace streamcheck::properties {
namespace {

std::optional<Violation> unmet_by(const Statement& statement, const Result& result,
                                  const Rows* expected) {
  if (result.error) {
    return Violation{statement.label + "-fails-" + stable_title(result.error->message),
                     fmt::format("{} {}", place_of(statement), ending_of(result))};
  }
  const auto difference =
      expected != nullptr ? rows_differ(statement.compare, *expected, result.rows) : std::nullopt;
  if (!difference) return {};
  return Violation{statement.label,
                   fmt::format("{} is not as expected: {}", place_of(statement), *difference)};
}

}  // namespace

std::optional<Violation> unmet_expectation(const Script& script, const Run& run) {
  const bool had_events = has_mark(run, Mark::event);
  for (std::size_t index = 0; index < run.steps.size(); ++index) {
    const Statement& step = script.steps[index];
    // A prediction is made before the steps, and knows nothing of what an event then does.
    const auto prediction = had_events ? run.predictions.end() : run.predictions.find(index);
    const Rows* expected = prediction != run.predictions.end() ? &prediction->second.rows
                           : step.expected                     ? &*step.expected
                                                               : nullptr;
    if (auto violation = unmet_by(step, run.steps[index], expected)) {
      violation->step = index;
      return violation;
    }
  }
  for (std::size_t index = 0; index < run.observations.size(); ++index) {
    const Statement& query = script.observations[index];
    if (auto violation =
            unmet_by(query, run.observations[index], query.expected ? &*query.expected : nullptr))
      return violation;
  }
  const std::optional<Shortfall> shortfall =
      script.expectation ? script.expectation(run) : std::nullopt;
  if (shortfall) return Violation{shortfall->label, shortfall->message};
  return {};
}

std::optional<Violation> shortfall_of(const Script& script, const Run& run) {
  if (is_inconclusive(run) || (run.error && script.may_fail)) return {};
  return unmet_expectation(script, run);
}

}  // namespace streamcheck::properties
