#include "framework/report/psql_script.h"

#include <fmt/format.h>

#include "framework/model/cases/settings.h"
#include "framework/model/errors.h"
#include "framework/report/text.h"
#include "framework/sql/lexer.h"
#include "framework/sql/quoting.h"

namespace streamcheck {
namespace {

using sql::quote_literal;

// For the probe's functions that contrib can stand in for.
constexpr const char* stand_ins = R"sql(
CREATE FUNCTION seed() RETURNS void LANGUAGE sql AS '';
CREATE FUNCTION evict(regclass) RETURNS int8 LANGUAGE sql AS $$
  SELECT count(pg_buffercache_evict(bufferid)) FROM pg_buffercache
  WHERE relfilenode = pg_relation_filenode($1) $$;
)sql";

constexpr const char* second_session = R"sql(CREATE EXTENSION IF NOT EXISTS dblink;
SELECT dblink_connect('second', format('dbname=''%s'' user=''%s'' port=%s host=''%s''',
  current_database(), current_user, current_setting('port'), :'HOST')) AS ignored \gset
)sql";

constexpr const char* ring_accesses =
    "SELECT pg_stat_force_next_flush() AS ignored \\gset\nSELECT sum(hits + reads) {} FROM "
    "pg_stat_io\n  WHERE context IN ('bulkread', 'vacuum') AND backend_type = 'client backend'{}\n";

[[noreturn]] void refuse(const std::string& need) {
  throw CannotTest(fmt::format("this finding needs {}, so plain SQL cannot show it", need),
                   "Send the case file, or the output of `replay --trace`.");
}

void require_plain_sql(const Execution& execution) {
  const Case& tested = execution.tested;
  if (!tested.mutant.empty()) refuse("a mutant");
  if (!tested.faults.empty()) refuse("an injected fault");
  if (!tested.events.empty()) refuse("an event at a given block");
  if (!tested.schedule.empty()) refuse("a schedule");
  if (execution.script.holds_reads) refuse("reads that are held in flight");
  if (is_on(tested, "flushes_caches")) refuse("cache flushes at given moments");
  if (tested.settings.number_or("tablespace_io_concurrency", -1) >= 0)
    refuse("a change to the server's default tablespace");
  if (tested.eager) refuse("the eager reader");
  if (execution.sides.streamified_by == StreamifiedBy::bundled)
    refuse("the bundled implementation");
  if (execution.script.crashes_before_observing && !execution.streamified.clean.error)
    refuse("a crash at a given moment");
}

std::string comment(const std::string& text) {
  return wrapped(text, "-- ");
}

std::string echo(const std::string& text) {
  std::string quoted;
  for (const char character : quote_literal(text))
    quoted += character == '\\' ? "\\\\" : character == '\n' ? "\\n" : std::string(1, character);
  return "\\echo " + quoted + "\n";
}

std::string set_statements(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings)
    text += fmt::format("SET {} = {};\n", name, quote_literal(value));
  return text;
}

std::string statement_text(const Statement& statement) {
  if (statement.session == Session::under_test) return statement.sql + ";\n";
  return fmt::format("SELECT dblink_exec('second', {});\n", quote_literal(statement.sql));
}

// Those that `body` calls, and those that they call, in the order of their definitions.
std::string functions_for(const std::string& body, const std::string& definitions) {
  std::string needed;
  std::set<std::string> seen;
  const std::string all = definitions + stand_ins;
  const std::vector<sql::Tokens> statements = sql::statements_in(sql::tokens_of(all));
  for (auto statement = statements.rbegin(); statement != statements.rend(); ++statement) {
    const std::string text = sql::text_of(*statement);
    if (!text.starts_with("CREATE FUNCTION ")) continue;
    const std::string name(statement->at(4).text);
    const std::string users = body + needed;
    const bool called = std::ranges::any_of(std::string(" (,\n"), [&](char before) {
      return users.find(before + name + "(") != std::string::npos;
    });
    if (!called || !seen.insert(name).second) continue;
    if (text.find("streamcheck_probe") != std::string::npos)
      refuse(fmt::format("a step in C, {}()", name));
    needed = text + ";\n" + needed;
  }
  return needed;
}

std::string cache_set_up(const Execution& execution) {
  std::string text;
  const auto relation = [](const std::string& name) {
    const std::string table =
        fmt::format("to_regclass({})", quote_literal(name.substr(0, name.rfind(":toast"))));
    return name.ends_with(":toast")
               ? fmt::format("(SELECT nullif(reltoastrelid, 0) FROM pg_class WHERE oid = {})",
                             table)
               : table;
  };
  for (std::size_t index = 0; index < execution.relations.size(); ++index) {
    if (execution.streamified.clean.relations.at(index).blocks_before > 0)
      text += fmt::format("SELECT evict({});\n", relation(execution.relations[index]));
  }
  for (const Entry& range : execution.tested.cached) {
    const Number first = range.values.number("first");
    const Number stride = range.values.number("stride");
    text += fmt::format(
        "SELECT count(pg_prewarm({0}, 'buffer', 'main', block, block)) FROM generate_series({1}, "
        "{2}, {3}) block\n  WHERE block < pg_relation_size({0}) / 8192;\n",
        relation(range.kind), first, first + (range.values.number("count") - 1) * stride, stride);
  }
  return text;
}

std::string rows_text(const Rows& rows) {
  constexpr std::size_t most = 10;
  const Rows first(rows.begin(), rows.begin() + static_cast<Number>(std::min(most, rows.size())));
  return fmt::format("{} row(s){}{}{}", rows.size(), rows.empty() ? "" : ": ",
                     fmt::join(first, " "), rows.size() > most ? " ..." : "");
}

struct Wrong {
  std::size_t index;  // into the steps and observations
  std::string due;
};

std::optional<Wrong> first_wrong_result(const Execution& execution, const Statements& statements) {
  const Run& run = execution.streamified.clean;
  const std::vector<Result> actual = results_of(run);
  const std::vector<Result> legacy = results_of(execution.legacy.clean);
  for (std::size_t index = 0; index < actual.size(); ++index) {
    const Statement& statement = statements[index];
    if (actual[index].error) return Wrong{index, "no error"};
    const bool by_legacy = statement.compare != Compare::ignored && index < legacy.size();
    const Rows& due = statement.expected ? *statement.expected
                      : by_legacy        ? legacy[index].rows
                                         : actual[index].rows;
    const bool same = statement.compare == Compare::unordered
                          ? std::multiset(due.begin(), due.end()) ==
                                std::multiset(actual[index].rows.begin(), actual[index].rows.end())
                          : due == actual[index].rows;
    if (!same) return Wrong{index, rows_text(due)};
  }
  return run.loss && actual.size() < statements.size()
             ? std::optional(Wrong{actual.size(), "no crash and no hang"})
             : std::nullopt;
}

std::string first_of(const Statements& statements, std::size_t count) {
  std::string text;
  for (std::size_t index = 0; index < count; ++index) text += statement_text(statements[index]);
  return text;
}

// Quiet up to the point, where it says what is due and shows what the server gives.
std::string demonstration(const Execution& execution, const Failure& failure) {
  const Statements& steps = execution.script.steps;
  const std::string all_steps =
      first_of(steps, steps.size()) + (steps.front().sql.starts_with("BEGIN") ? "COMMIT;\n" : "");
  const auto point = [](const std::string& due) {
    return "\\o\n" + echo("expected: " + due) + echo("this server gives:");
  };
  const Run& legacy = execution.legacy.clean;

  if (failure.property == "current-strategy") {
    const auto ringed = std::ranges::count_if(legacy.trace, [](const TraceRecord& record) {
      return record.relation >= 0 && record.ring_blocks > 0 &&
             (record.mark == Mark::read || record.mark == Mark::visit);
    });
    return fmt::format(ring_accesses, "AS before", " \\gset") + all_steps +
           point(fmt::format("{} block(s) accessed through a ring", ringed)) +
           fmt::format(ring_accesses, "- :before", ";");
  }
  if (failure.property == "ring-footprint") {
    return all_steps +
           point(fmt::format("about {} block(s) of {} left in shared buffers",
                             legacy.relations.front().newly_cached, execution.relations.front())) +
           fmt::format(
               "SELECT count(*) FROM pg_buffercache WHERE relfilenode = pg_relation_filenode({}) "
               "AND relforknumber = 0;\n",
               quote_literal(execution.relations.front()));
  }
  const Statements statements = steps + execution.script.observations;
  const std::optional<Wrong> wrong = first_wrong_result(execution, statements);
  if (!wrong) refuse("the stream monitor");
  return first_of(statements, wrong->index) + point(wrong->due) +
         statement_text(statements[wrong->index]);
}

}  // namespace

std::string psql_script(const Execution& execution, const Target& target, const Failure& failure,
                        const StockServer& server) {
  require_plain_sql(execution);
  const std::string body = "\n" + set_statements(server.settings_before_set_up) + "\n" +
                           first_of(execution.script.setup, execution.script.setup.size()) + "\n" +
                           cache_set_up(execution) + set_statements(server.settings_before_steps) +
                           "\n" + demonstration(execution, failure);
  const std::string functions =
      functions_for(body, server.function_definitions + target.definitions);

  std::vector<std::string> options;
  for (const auto& [name, value] : server.start_settings) {
    if (!value.empty()) options.push_back(fmt::format("-c {}={}", name, value));
  }
  std::string text =
      comment(fmt::format("On PostgreSQL {}, {}.", server.version, failure.message)) + "--\n" +
      comment(
          "Run it with `psql -X -f FILE` as a superuser, in an empty database of a server started "
          "with:") +
      fmt::format("--   postgres {}\n\n", fmt::join(options, " ")) +
      "\\set QUIET on\n\\pset format unaligned\n\\pset tuples_only on\n\\o /dev/null\n";
  for (const std::string& extension : target.extensions)
    text += fmt::format("CREATE EXTENSION IF NOT EXISTS {};\n", extension);
  for (const char* extension : {"pg_buffercache", "pg_prewarm"}) {
    if ((body + functions).find(extension) != std::string::npos)
      text += fmt::format("CREATE EXTENSION IF NOT EXISTS {};\n", extension);
  }
  if (body.find("dblink_exec") != std::string::npos) text += second_session;
  return text + functions + body;
}

}  // namespace streamcheck
