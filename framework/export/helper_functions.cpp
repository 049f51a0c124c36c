#include "framework/export/helper_functions.h"

#include "framework/server/server.h"
#include "framework/sql/lexer.h"

namespace streamcheck {
namespace {

// For the probe's functions that contrib can stand in for.
constexpr const char* stand_ins = R"sql(
CREATE FUNCTION seed() RETURNS void LANGUAGE sql AS '';
CREATE FUNCTION evict(regclass) RETURNS int8 LANGUAGE sql AS $$
  SELECT count(pg_buffercache_evict(bufferid)) FROM pg_buffercache
  WHERE relfilenode = pg_relation_filenode($1) $$;
)sql";

}  // namespace

HelperFunctions helper_functions_of(const std::string& sql, const Target& target) {
  HelperFunctions helpers;
  std::set<std::string> seen;
  std::string users = " " + sql;
  const std::string all = probe_functions() + target.definitions + stand_ins;
  const std::vector<sql::Tokens> statements = sql::statements_in(sql::tokens_of(all));
  for (auto statement = statements.rbegin(); statement != statements.rend(); ++statement) {
    const std::string text = sql::text_of(*statement);
    if (!text.starts_with("CREATE FUNCTION ")) continue;
    const std::string name(statement->at(4).text);
    const bool is_called = std::ranges::any_of(std::string(" (,.\n"), [&](char before) {
      return users.find(before + name + "(") != std::string::npos;
    });
    if (!is_called || !seen.insert(name).second) continue;
    if (text.find("streamcheck_probe") != std::string::npos) {
      helpers.names_in_c.push_back(name + "()");
    } else {
      helpers.definitions.insert(helpers.definitions.begin(), text);
      users += " " + text;
    }
  }
  return helpers;
}

}  // namespace streamcheck
