#include "framework/engine/judge/predicted_rows.h"

#include <fmt/core.h>
#include "framework/evidence/runs.h"

namespace streamcheck {
namespace {

// Gives the first step that had the predicted rows in place of the right ones.
std::optional<Failure> mend_steps(std::vector<Result>& results, const RowsByStep& predicted,
                                  const Statements& steps) {
  std::optional<Failure> first;
  for (const auto& [step, wrong] : predicted) {
    if (step >= results.size()) break;
    Result& result = results[step];
    result.tags.clear();
    const auto as_far_as_it_came = [&](Rows rows) {
      if (result.error) rows.resize(std::min(rows.size(), result.rows.size()));
      return rows;
    };
    const Rows right = as_far_as_it_came(steps.at(step).expected.value());
    if (result.rows == right || result.rows != as_far_as_it_came(wrong)) continue;
    if (!first) {
      first = {.message = fmt::format("{} gives {} wrong row(s) in place of the {} right one(s)",
                                      steps[step].label, result.rows.size(), right.size()),
               .step = step};
    }
    result.rows = right;
  }
  return first;
}

std::optional<Failure> mend_side(Outcome& side, const Execution& execution, const RowsOfABug& bug) {
  const Script& script = execution.script;
  std::optional<Failure> first;
  std::vector<Run*> runs{&side.clean, side.faulted ? &*side.faulted : nullptr};
  for (Run& run : side.further_failures) runs.push_back(&run);
  runs.push_back(side.retry ? &*side.retry : nullptr);
  for (Run* run : runs) {
    for (int actor = 0; run != nullptr && actor <= std::ssize(run->actors); ++actor) {
      if (actor > 0 && script.actors.at(actor - 1).role != Role::copies) continue;
      const auto failure = mend_steps(actor == 0 ? run->steps : run->actors[actor - 1].steps,
                                      bug.wrong_rows(*run, actor), script.steps);
      if (!first && (run != &side.clean || !execution.reuses_clean_runs)) first = failure;
    }
  }
  return first;
}

bool predicts_anything(const RowsOfABug& bug, const Outcome& side) {
  return std::ranges::any_of(runs_of(side), [&](const Run* run) {
    return is_scheduled(*run) || !bug.wrong_rows(*run, 0).empty();
  });
}

}  // namespace

std::optional<MendedExecution> with_predicted_rows_mended(const Execution& execution,
                                                          const KnownBugs& known_bugs) {
  const bool has_baseline = execution.sides.legacy_by == LegacyBy::baseline;
  std::optional<MendedExecution> mended;
  for (const RowsOfABug& bug : execution.script.rows_of_bugs) {
    const bool is_in_tested = known_bugs.with_signature(bug.signature) != nullptr;
    const bool is_in_legacy =
        has_baseline ? known_bugs.of_baseline().with_signature(bug.signature) != nullptr
                     : is_in_tested;
    if (!(is_in_tested && predicts_anything(bug, execution.streamified)) &&
        !(is_in_legacy && predicts_anything(bug, execution.legacy)))
      continue;
    if (!mended) mended = {execution};
    Execution& copy = mended->execution;
    // How far the steps then get depends on the look-ahead.
    if (!bug.wrong_rows(copy.streamified.clean, 0).empty() ||
        !bug.wrong_rows(copy.legacy.clean, 0).empty())
      copy.script.work_varies = Excuse::callback_sees_progress;
    const auto of_legacy = is_in_legacy ? mend_side(copy.legacy, copy, bug) : std::nullopt;
    auto failure = is_in_tested ? mend_side(copy.streamified, copy, bug) : std::nullopt;
    if (!failure && !has_baseline) failure = of_legacy;
    if (!failure) continue;
    failure->property = "expected-result";
    failure->signature = bug.signature;
    failure->shared = has_baseline && of_legacy;
    failure->follows_look_ahead = true;
    mended->failures.push_back(*failure);
  }
  return mended;
}

}  // namespace streamcheck
