#include "framework/export/psql_script.h"

#include <fmt/format.h>

#include "framework/report/text.h"
#include "framework/sql/lexer.h"
#include "framework/sql/quoting.h"

namespace streamcheck {
namespace {

constexpr const char* second_session = R"sql(CREATE EXTENSION IF NOT EXISTS dblink;
SELECT dblink_connect('second', format('dbname=''%s'' user=''%s'' port=%s host=''%s''',
  current_database(), current_user, current_setting('port'), :'HOST')) AS ignored \gset
)sql";

std::string echo(const std::string& text) {
  std::string quoted;
  for (const char character : sql::quote_literal(text))
    quoted += character == '\\' ? "\\\\" : character == '\n' ? "\\n" : std::string(1, character);
  return "\\echo " + quoted + "\n";
}

std::string psql_text(const StockStatements& statements) {
  std::string text;
  for (const StockStatement& statement : statements) {
    if (statement.session == Session::under_test) {
      text += sql::terminated(statement.sql);
    } else if (statement.session == Session::second) {
      text += fmt::format("SELECT dblink_exec('second', {});\n", sql::quote_literal(statement.sql));
    } else {
      refuse_export("sessions that take turns");
    }
  }
  return text;
}

}  // namespace

std::string psql_script(const StockCase& plain) {
  if (plain.injection) refuse_export("an injected fault");
  const std::string body = psql_text(plain.setup) + "\n" +
                           psql_text({plain.steps.begin(), plain.steps.end() - 1}) + "\\o\n" +
                           echo("expected: " + plain.due.words) + echo("this server gives:") +
                           psql_text({plain.steps.back()});
  std::vector<std::string> options;
  for (const auto& [name, value] : plain.start_settings)
    options.push_back(fmt::format("-c {}={}", name, value));
  std::string text =
      wrapped(plain.title, "-- ") + "--\n" +
      wrapped(
          "Run it with `psql -X -f FILE` as a superuser, in an empty database of a server started "
          "with:",
          "-- ") +
      fmt::format("--   postgres {}\n\n", fmt::join(options, " ")) +
      "\\set QUIET on\n\\pset format unaligned\n\\pset tuples_only on\n\\o /dev/null\n";
  for (const std::string& extension : plain.extensions)
    text += fmt::format("CREATE EXTENSION IF NOT EXISTS {};\n", extension);
  if (body.find("dblink_exec") != std::string::npos) text += second_session;
  return text + body;
}

}  // namespace streamcheck
