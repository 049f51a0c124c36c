#include "properties/evidence/comparison.h"

#include <fmt/format.h>

#include "framework/model/stable_hash.h"
#include "framework/model/unicode.h"

namespace streamcheck::properties {
namespace {

std::string quoted_row(const Rows& rows, Rows::const_iterator row) {
  constexpr std::size_t max_length = 160;
  if (row == rows.end()) return "missing";
  return "`" + abridged(*row, max_length) + "`";
}

bool is_compared(const Statement& statement, bool physical) {
  return statement.compare != Compare::ignored &&
         (physical || statement.compare != Compare::physical);
}

std::optional<std::string> results_differ(const Statement& statement, const Result& wanted,
                                          const Result& actual, bool physical) {
  if (wanted.error && actual.error && wanted.error->sqlstate == actual.error->sqlstate) return {};
  if (wanted.error || actual.error)
    return fmt::format("it {}, and there it {}", ending_of(actual), ending_of(wanted));
  return is_compared(statement, physical) ? rows_differ(statement.compare, wanted.rows, actual.rows)
                                          : std::nullopt;
}

std::vector<std::pair<int, bool>> events_seen(const Run& run) {
  std::vector<std::pair<int, bool>> events;
  for (const TraceRecord& record : run.trace) {
    if (record.mark == Mark::event) events.emplace_back(record.count, record.overlapped);
  }
  return events;
}

}  // namespace

std::string place_of(const Statement& statement) {
  return statement.origin.empty() ? statement.label : statement.origin;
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

bool physically_comparable(const Script& script, const Run& first, const Run& second) {
  return !first.raced && !second.raced && !script.pages_depend_on_eviction &&
         !first.had_cache_flushes && !corrupted_a_map(first) && !corrupted_a_map(second) &&
         events_seen(first) == events_seen(second) && first.pages_before == second.pages_before;
}

Verdict same_as_clean_run(const Script& script, const Run& clean, const NamedRun& faulted) {
  const bool physical = physically_comparable(script, clean, faulted.run);
  Verdict verdict =
      held_unless(first_difference(script, {clean, "the clean run"}, faulted, physical));
  if (!physical)
    verdict += unchecked("pages and statistics may rightly differ from the clean run's");
  return verdict;
}

std::optional<Violation> first_difference(const Script& script, const NamedRun& wanted,
                                          const NamedRun& actual, bool physical) {
  const auto violation = [&](const Statement& statement, const Result& result,
                             const std::string& how, std::size_t step) {
    return violation_of_rows(statement.label,
                             fmt::format("{} differs {} from {}: {}", place_of(statement),
                                         actual.name, wanted.name, how),
                             step, statement.compare, result);
  };
  const Statements statements = script.steps + script.observations;
  const std::vector<Result> wanted_results = results_of(wanted.run);
  const std::vector<Result> actual_results = results_of(actual.run);
  for (std::size_t index = 0; index < std::min(wanted_results.size(), actual_results.size());
       ++index) {
    const Statement& statement = statements[index];
    if (const auto how =
            results_differ(statement, wanted_results[index], actual_results[index], physical)) {
      return violation(statement, actual_results[index], *how,
                       index < script.steps.size() ? index : 0);
    }
    if (index < script.steps.size() && wanted_results[index].error) return {};
  }
  if (!physical) return {};
  if (const auto how =
          rows_differ(Compare::exact, wanted.run.pages_after, actual.run.pages_after)) {
    return violation({.label = "pages", .origin = "a masked page (relation, fork, block, hash)"},
                     {actual.run.pages_after}, *how, 0);
  }
  if (const auto how = rows_differ(Compare::exact, wanted.run.wal_blocks, actual.run.wal_blocks)) {
    return violation({.label = "wal", .origin = "the list of blocks in WAL"},
                     {actual.run.wal_blocks}, *how, 0);
  }
  return {};
}

std::optional<Violation> wrong_before_error(const Script& script, const Run& clean,
                                            const Run& failed, const std::string& when) {
  for (std::size_t index = 0; index < std::min(failed.steps.size(), clean.steps.size()); ++index) {
    const Statement& step = script.steps[index];
    if (!is_compared(step, false) || clean.steps[index].error) continue;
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
      return violation_of_rows(
          step.label,
          fmt::format("{}, {} differs from the clean run: {}", when, place_of(step), *how), index,
          step.compare, failed.steps[index]);
    }
  }
  return {};
}

}  // namespace streamcheck::properties
