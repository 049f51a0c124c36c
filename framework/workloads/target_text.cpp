#include <fmt/format.h>

#include "framework/sql/lexer.h"
#include "framework/sql/quoting.h"
#include "framework/workloads/workload.h"

namespace streamcheck {
namespace {

std::string marker_line(std::string text) {
  std::ranges::replace_if(
      text, [](char character) { return character == '\n' || character == '\r'; }, ' ');
  return "-- streamcheck: " + text + "\n";
}

std::string part_text(const std::string& marker, const SqlTexts& statements) {
  std::string text = statements.empty() ? "" : "\n" + marker_line(marker);
  for (const std::string& statement : statements) text += sql::terminated(statement);
  return text;
}

// With every parameter at 0, the tables are as the test has them.
std::string parameter_lines(Number most_added_rows) {
  return marker_line(fmt::format("parameter more_rows 0..{}", most_added_rows)) +
         marker_line("parameter spread 0..3") + marker_line("parameter new_values 0..1") +
         marker_line("parameter dead_percent 0..40") +
         marker_line("parameter emptied_percent 0..30");
}

SqlTexts variations_of(const std::string& table, bool keeps_dead_rows) {
  SqlTexts statements{
      fmt::format("SELECT vary_table({}, more_rows => :more_rows, spread => :spread, "
                  "new_values => :new_values,\n  "
                  "dead_percent => :dead_percent, emptied_percent => :emptied_percent)",
                  sql::quote_literal(table))};
  if (!keeps_dead_rows)
    statements.push_back(
        "VACUUM (PROCESS_MAIN :vacuumed, PROCESS_TOAST false, SKIP_DATABASE_STATS) " + table);
  return statements;
}

}  // namespace

std::string target_text_of(const Workload& workload) {
  std::string text = marker_line("recorded " + workload.origin) +
                     marker_line(fmt::format("relations {}", fmt::join(workload.relations, ", ")));
  for (const auto& [name, value] : workload.server_settings)
    text += marker_line("setting " + name + "=" + value);

  SqlTexts setup = workload.setup;
  if (workload.most_added_rows > 0 && !workload.tables.empty()) {
    text += parameter_lines(workload.most_added_rows);
    if (!workload.keeps_dead_rows) text += marker_line("parameter vacuumed 0..1");
    for (const std::string& table : workload.tables)
      setup += variations_of(table, workload.keeps_dead_rows);
  }
  SqlTexts observations = workload.next_queries;
  for (const std::string& table : workload.tables)
    observations.push_back("SELECT * FROM ONLY " + table);

  const bool may_be_parallel = std::ranges::any_of(
      workload.session,
      [](const std::string& setting) { return setting.find("parallel") != std::string::npos; });
  const std::string options = std::string(workload.is_read_only ? " read-only" : "") +
                              (may_be_parallel ? " unordered" : "") +
                              (workload.is_not_in_baseline ? " not-in-baseline" : "");
  const SqlTexts begin =
      workload.needs_a_transaction && !workload.is_read_only ? SqlTexts{"BEGIN"} : SqlTexts{};
  return text + part_text("setup", setup + workload.session) +
         part_text("operation" + options, begin + workload.operation) +
         part_text("observe unordered", workload.is_read_only ? SqlTexts{} : observations);
}

}  // namespace streamcheck
