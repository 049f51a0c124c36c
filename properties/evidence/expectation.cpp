#include "properties/evidence/expectation.h"

#include <fmt/format.h>

#include "framework/evidence/runs.h"
#include "properties/evidence/comparison.h"

namespace streamcheck::properties {
namespace {

std::optional<Violation> unmet_by(const Statement& statement, const Result& result,
                                  const Rows* expected, std::size_t step = 0) {
  if (result.error) {
    return Violation{statement.label + "-fails-" + stable_title(result.error->message),
                     fmt::format("{} {}", place_of(statement), ending_of(result)),
                     "",
                     step,
                     {},
                     std::to_string(step)};
  }
  const auto difference =
      expected != nullptr ? rows_differ(statement.compare, *expected, result.rows) : std::nullopt;
  if (!difference) return {};
  return violation_of_rows(
      statement.label, fmt::format("{} is not as expected: {}", place_of(statement), *difference),
      step, statement.compare, result);
}

}  // namespace

std::vector<Violation> unmet_expectations(const Script& script, const Run& run) {
  std::vector<Violation> unmet;
  // A cursor that has gone wrong stays wrong, and its later steps have labels that begin alike.
  const auto earlier_cause_of = [&](const Statement& step) {
    return std::ranges::find_if(unmet, [&](const Violation& earlier) {
      return earlier.detail.starts_with(step.label) || step.label.starts_with(earlier.detail);
    });
  };
  const bool had_events = was_disturbed(run) && !script.has_fixed_predictions;
  for (std::size_t index = 0; index < run.steps.size(); ++index) {
    const Statement& step = script.steps[index];
    // A prediction is made before the steps, and knows nothing of what an event then does.
    const auto prediction = had_events ? run.predictions.end() : run.predictions.find(index);
    const Rows* expected = prediction != run.predictions.end() ? &prediction->second.rows
                           : step.expected                     ? &*step.expected
                                                               : nullptr;
    auto violation = unmet_by(step, run.steps[index], expected, index);
    if (!violation) continue;
    if (const auto cause = earlier_cause_of(step); cause != unmet.end() && !run.steps[index].error)
      violation->detail = cause->detail;
    unmet.push_back(*violation);
  }
  if (!unmet.empty()) return unmet;
  for (std::size_t index = 0; index < run.observations.size(); ++index) {
    const Statement& query = script.observations[index];
    const std::optional<SqlError>& error = run.observations[index].error;
    if (script.is_recorded && error && !reports_damage(*error)) continue;
    if (auto violation =
            unmet_by(query, run.observations[index], query.expected ? &*query.expected : nullptr))
      unmet.push_back(*violation);
  }
  if (!unmet.empty() || !script.expectation) return unmet;
  if (const std::optional<Shortfall> shortfall = script.expectation(run))
    unmet.push_back(
        {.detail = shortfall->label, .message = shortfall->message, .is_of_rows = true});
  return unmet;
}

std::vector<Violation> shortfalls_of(const Script& script, const Run& run) {
  const bool is_allowed_error =
      run.error && script.may_fail &&
      !(script.is_recorded ? reports_damage : is_internal_error)(*run.error);
  if (is_inconclusive(run) || is_allowed_error) return {};
  return unmet_expectations(script, run);
}

}  // namespace streamcheck::properties
