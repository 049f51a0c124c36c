#include "framework/export/stock_case.h"

#include <fmt/format.h>

#include <regex>

#include "framework/export/demonstration.h"
#include "framework/export/helper_functions.h"
#include "framework/model/errors.h"
#include "framework/schema/fault_words.h"
#include "framework/schema/settings.h"
#include "framework/sql/quoting.h"

namespace streamcheck {
namespace {

using sql::quote_literal;

void require_plain_sql(const Execution& execution, const std::optional<Injection>& injection) {
  const Case& tested = execution.tested;
  if (!tested.mutant.empty()) refuse_export("a mutant");
  if (!tested.faults.empty() && !injection)
    refuse_export(fmt::format("a fault that this release's test_aio cannot give ({})",
                              fault_in_words(tested.faults.back())));
  if (!tested.events.empty()) refuse_export("an event at a given block");
  if (execution.script.holds_reads) refuse_export("reads that are held in flight");
  if (is_on(tested, "flushes_caches")) refuse_export("cache flushes at given moments");
  if (tested.eager) refuse_export("more look-ahead than this stream has");
  if (execution.sides.streamified_by == StreamifiedBy::bundled)
    refuse_export("streamcheck's own streamed version of the code");
  if (execution.script.crashes_before_observing && !execution.streamified.clean.error)
    refuse_export("a crash at a given moment");
  if (tested.fixture.contains("splits_uncleaned") && tested.fixture.flag("splits_uncleaned"))
    refuse_export("a step in C, which leaves a split uncleaned");
  if (tested.settings.number_or("tablespace_io_concurrency", -1) >= 0)
    refuse_export("a change to the server's default tablespace");
}

StockStatements set_statements(const Settings& settings, Session session) {
  StockStatements statements;
  for (const auto& [name, value] : settings)
    statements.push_back({fmt::format("SET {} = {}", name, quote_literal(value)), session});
  return statements;
}

std::string text_of(const StockStatements& statements) {
  std::string text;
  for (const StockStatement& statement : statements) text += " " + statement.sql + "\n";
  return text;
}

StockStatements functions_for(const std::string& sql, const Target& target) {
  const HelperFunctions helpers = helper_functions_of(sql, target);
  if (!helpers.names_in_c.empty()) refuse_export("a step in C, " + helpers.names_in_c.front());
  StockStatements statements;
  for (const std::string& definition : helpers.definitions) statements.push_back({definition});
  return statements;
}

StockStatements cache_set_up(const Execution& execution) {
  StockStatements statements;
  for (std::size_t index = 0; index < execution.relations.size(); ++index) {
    if (execution.streamified.clean.relations.at(index).blocks_before > 0)
      statements.push_back(
          {fmt::format("SELECT evict({})", relation_sql(execution.relations[index]))});
  }
  for (const Entry& range : execution.tested.cached) {
    const Number first = range.values.number("first");
    const Number stride = range.values.number("stride");
    statements.push_back({fmt::format(
        "SELECT count(pg_prewarm({0}, 'buffer', 'main', block, block)) FROM generate_series({1}, "
        "{2}, {3}) block\n  WHERE block < pg_relation_size({0}) / 8192",
        relation_sql(range.kind), first, first + (range.values.number("count") - 1) * stride,
        stride)});
  }
  return statements;
}

StockStatements setup_of(const Execution& execution, const StockServer& server) {
  StockStatements setup = set_statements(server.settings_before_set_up, Session::under_test);
  for (const Statement& statement : execution.script.setup)
    setup.push_back({statement.sql, statement.session});
  for (std::size_t actor = 0; actor < execution.script.actors.size(); ++actor) {
    for (const Settings& settings : {server.settings_before_set_up, server.settings_before_steps})
      setup += set_statements(settings, static_cast<Session>(actor + 1));
  }
  return setup + cache_set_up(execution) +
         set_statements(server.settings_before_steps, Session::under_test);
}

void find_modules(StockCase& plain, const StockServer& server) {
  static const std::regex creation(R"(create\s+extension\s+(?:if\s+not\s+exists\s+)?"?([\w-]+))",
                                   std::regex::icase);
  std::vector<std::string> names = plain.extensions;
  for (const StockStatement& statement : plain.setup) {
    if (std::smatch found; std::regex_search(statement.sql, found, creation))
      names.push_back(found[1]);
  }
  if (plain.injection) names.emplace_back("test_aio");
  for (const std::string& name : names) {
    const auto is_in = [&](const char* folder) {
      return server.source_tree && exists(*server.source_tree / folder / name);
    };
    if (name == "test_aio" || is_in("src/test/modules")) {
      plain.modules.insert("src/test/modules/" + name);
    } else if (is_in("contrib") || !server.source_tree) {
      plain.modules.insert("contrib/" + name);
    } else if (name != "plpgsql") {
      plain.needs_an_outside_extension = true;
    }
  }
}

}  // namespace

void refuse_export(const std::string& need) {
  throw CannotTest(fmt::format("this finding needs {}, so plain SQL cannot show it", need),
                   words_in_place_of_a_test);
}

StockCase stock_case_of(const Execution& execution, const Target& target, const Failure& failure,
                        const StockServer& server) {
  const std::optional<Injection> injection = injection_for(execution, server.can_aim_injections);
  require_plain_sql(execution, injection);
  StockCase plain{
      .title = fmt::format("On PostgreSQL {}, {}.", server.build.version, failure.message),
      .start_settings = server.start_settings,
      .injection = injection,
      .setup = setup_of(execution, server)};
  std::erase_if(plain.start_settings, [](const auto& setting) { return setting.second.empty(); });
  // A step in C is the better reason for a refusal, so it is looked for first.
  for (const Statement& step : execution.script.steps) functions_for(step.sql, target);
  std::tie(plain.steps, plain.due) = demonstration_of(execution, failure, plain.injection);
  plain.setup = functions_for(text_of(plain.setup + plain.steps), target) + plain.setup;

  plain.extensions = target.extensions;
  const std::string all = text_of(plain.setup + plain.steps);
  for (const std::string extension : {"pg_buffercache", "pg_prewarm"}) {
    if (all.find(extension) != std::string::npos &&
        std::ranges::count(plain.extensions, extension) == 0)
      plain.extensions.push_back(extension);
  }
  find_modules(plain, server);
  return plain;
}

}  // namespace streamcheck
