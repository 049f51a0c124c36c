#include "properties/evidence/comparison.h"

#include <fmt/format.h>

#include "framework/evidence/runs.h"
#include "framework/model/stable_hash.h"
#include "framework/system/unicode.h"

namespace streamcheck::properties {
namespace {

std::string quoted_row(const Rows& rows, Rows::const_iterator row) {
  constexpr std::size_t max_length = 160;
  if (row == rows.end()) return "missing";
  return "`" + abridged(*row, max_length) + "`";
}

std::vector<std::pair<int, bool>> events_seen(const Run& run) {
  std::vector<std::pair<int, bool>> events;
  for (const TraceRecord& record : run.trace) {
    if (record.mark == Mark::event) events.emplace_back(record.count, record.overlapped);
  }
  return events;
}

bool moves_in_a_control(const Execution& execution, std::size_t step) {
  const std::vector<Result>& steps = execution.legacy.clean.steps;
  return execution.script.is_recorded && step < steps.size() &&
         std::ranges::any_of(execution.controls, [&](const auto& control) {
           return control->kind == ControlKind::again &&
                  control->run.steps[step].rows != steps[step].rows;
         });
}

}  // namespace

std::string place_of(const Statement& statement) {
  return "the statement " +
         (statement.origin.empty() ? "`" + statement.label + "`" : "at " + statement.origin);
}

const char* on_the_legacy_side(const Sides& sides) {
  return sides.legacy_by == LegacyBy::baseline ? "on the baseline" : "without the stream";
}

const char* on_the_streamified_side(const Sides& sides) {
  return sides.legacy_by == LegacyBy::baseline ? "on the tested build" : "with the stream";
}

std::string ending_of(const Result& result) {
  return result.error ? fmt::format("fails with \"{}\"", result.error->message) : "succeeds";
}

std::optional<std::string> rows_differ(Compare compare, Rows wanted, Rows actual) {
  if (compare == Compare::unordered) {
    std::ranges::sort(wanted);
    std::ranges::sort(actual);
  }
  const auto [wanted_row, actual_row] = std::ranges::mismatch(wanted, actual);
  if (wanted_row == wanted.end() && actual_row == actual.end()) return {};
  if (wanted.empty())
    return fmt::format("it gives {} row(s) instead of none, first {}", actual.size(),
                       quoted_row(actual, actual_row));
  const std::string counts =
      wanted.size() == actual.size()
          ? ""
          : fmt::format("it gives {} row(s) instead of {}, and ", actual.size(), wanted.size());
  return fmt::format("{}row {} is {} instead of {}", counts, actual_row - actual.begin() + 1,
                     quoted_row(actual, actual_row), quoted_row(wanted, wanted_row));
}

Violation violation_of_rows(std::string detail, std::string message, std::size_t step,
                            Compare compare, const Result& actual) {
  Rows rows = actual.rows;
  if (compare == Compare::unordered) std::ranges::sort(rows);
  std::uint64_t hash = stable_hash(actual.error ? stable_title(actual.error->message) : "");
  for (const std::string& row : rows) hash = stable_hash(row + "\n", hash);
  return {.detail = std::move(detail),
          .message = std::move(message),
          .step = step,
          .wrong_value = fmt::format("{} {:016x}", step, hash),
          .is_of_rows = true};
}

std::optional<Excuse> why_layout_varies(const Script& script, const Run& first, const Run& second) {
  if (first.raced || second.raced || events_seen(first) != events_seen(second))
    return Excuse::another_backend;
  if (corrupted_a_map(first) || corrupted_a_map(second)) return Excuse::damaged_page;
  if (first.had_cache_flushes || first.pages_before != second.pages_before)
    return Excuse::what_is_cached;
  return script.layout_varies;
}

std::optional<Excuse> why_work_varies(const Execution& execution) {
  const auto is_a_workers = [](const TraceRecord& record) { return record.by_worker; };
  if (std::ranges::any_of(execution.legacy.clean.trace, is_a_workers) ||
      std::ranges::any_of(execution.streamified.clean.trace, is_a_workers))
    return Excuse::parallel_workers;
  return execution.script.work_varies;
}

std::optional<Violation> wrong_before_error(const Execution& execution, const Script& script,
                                            const Run& clean, const Run& failed,
                                            const std::string& when) {
  for (std::size_t index = 0; index < std::min(failed.steps.size(), clean.steps.size()); ++index) {
    const Statement& step = script.steps[index];
    if (step.compare == Compare::ignored || step.compare == Compare::physical ||
        clean.steps[index].error || moves_in_a_control(execution, index))
      continue;
    const Rows& actual = failed.steps[index].rows;
    Rows wanted = clean.steps[index].rows;
    if (failed.steps[index].error) {
      if (step.compare == Compare::unordered) {
        if (clean.steps[index].is_digest) continue;
        const std::multiset all(wanted.begin(), wanted.end());
        if (std::ranges::includes(all, std::multiset(actual.begin(), actual.end()))) continue;
      }
      wanted.resize(std::min(wanted.size(), actual.size()));
    }
    if (const auto how = rows_differ(step.compare, wanted, actual)) {
      Violation violation = violation_of_rows(
          step.label,
          fmt::format("{}, {} is not the same as without faults: {}", when, place_of(step), *how),
          index, step.compare, failed.steps[index]);
      violation.is_a_difference = execution.script.is_recorded;
      return violation;
    }
  }
  return {};
}

}  // namespace streamcheck::properties
