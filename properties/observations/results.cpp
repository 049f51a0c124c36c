#include "properties/evidence/comparison.h"
#include "properties/observations/observation.h"

namespace streamcheck::properties {

Observations results_in(const Execution& execution, const Run& run, const Scope& scope) {
  const Script& script = execution.script;
  // A test may well ask what is cached, or how much was read.
  const Steadiness steadiness =
      script.is_recorded ? Steadiness::of_an_effect : Steadiness::of_a_result;
  Observations seen;
  const auto add = [&](const Statement& statement, const Result& result, std::size_t step) {
    Observation& rows = seen.emplace_back(Observation{.label = statement.label,
                                                      .what = place_of(statement),
                                                      .steadiness = steadiness,
                                                      .step = step,
                                                      .has_rows = true,
                                                      .ending = ending_of(result)});
    const bool is_compared = !result.error && statement.compare != Compare::ignored &&
                             (scope.has_layout || statement.compare != Compare::physical);
    if (result.error) rows.parts = {"error " + result.error->sqlstate};
    if (is_compared) rows.parts = result.rows;
    if (statement.compare == Compare::unordered) std::ranges::sort(rows.parts);
    seen.push_back(
        {statement.label + "-tag", place_of(statement),
         is_compared && !result.tags.empty() ? Rows{"the command tag\t" + result.tags} : Rows{},
         Agreement::equal_where_both_have_it, Steadiness::of_a_result, step});
  };
  for (std::size_t step = 0; step < run.steps.size(); ++step)
    add(script.steps[step], run.steps[step], step);
  if (run.error || run.may_be_half_done) return seen;
  for (std::size_t index = 0; index < run.observations.size(); ++index)
    add(script.observations[index], run.observations[index], 0);
  if (!scope.has_layout) return seen;
  seen.push_back({"pages", "the content of a page, LSN and hint bits aside,", run.pages_after});
  seen.push_back({"wal", "the list of blocks in WAL", run.wal_blocks});
  return seen;
}

}  // namespace streamcheck::properties
