// A function's arguments come from the server's catalog, so one that a release adds is missed here.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "framework/engine/execute/reused_cluster.h"
#include "targets/all.h"
#include "tests/support/generated.h"
#include "tests/support/locations.h"

namespace streamcheck {
namespace {

// Of each call of the function in the text, also in a string. Each is its arguments as written.
std::vector<Rows> calls_of(const std::string& function, const std::string& sql) {
  std::vector<Rows> calls;
  for (std::size_t at = sql.find(function + "("); at != std::string::npos;
       at = sql.find(function + "(", at + 1)) {
    Rows& arguments = calls.emplace_back(1);
    int depth = 0;
    for (const char letter : sql.substr(at + function.size() + 1)) {
      depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
      if (depth < 0) break;
      if (letter == ',' && depth == 0) {
        arguments.emplace_back();
      } else if (letter != ' ') {
        arguments.back() += letter;
      }
    }
  }
  return calls;
}

std::string value_in(const Rows& call, std::size_t position, const std::string& name) {
  for (const std::string& argument : call) {
    if (argument.starts_with(name + "=>")) return argument.substr(name.size() + 2);
  }
  const bool is_given = position < call.size() && call[position].find("=>") == std::string::npos;
  return is_given ? call[position] : "";
}

// The first is the relation. A function that is given one block has no loop to stream.
constexpr const char* arguments_of_extensions = R"sql(
  SELECT DISTINCT proname || ' ' || place || ' ' || coalesce(proargnames[place + 1], '-')
  FROM pg_proc, generate_series(1, pronargs - 1) place
  WHERE oid IN (SELECT objid FROM pg_depend WHERE deptype = 'e')
    AND proargtypes[0] = 'regclass'::regtype AND NOT 'blkno' = ANY (coalesce(proargnames[:pronargs], '{}')))sql";

TEST(Targets, DrawEveryArgumentOfTheFunctionsThatTheyCall) {
  const Announce silently = [](const std::string&) {};
  Targets targets;
  std::set<std::string> statements;
  for (const Target& target : all_targets()) {
    targets.push_back(&target);
    if (target.extensions.empty()) continue;
    for (const Case& tested : cases_of(target, 1, 20)) {
      for (const Statement& step : target.script(tested).steps) statements.insert(step.sql);
    }
  }
  const Server server(find_install(chosen_pg(), silently), targets, silently);
  ThrowawayCluster cluster(server, {});
  std::set<std::string> checked;
  for (const std::string& row : Sessions(*cluster).require(arguments_of_extensions)) {
    std::string function;
    std::size_t position = 0;
    std::string name;
    std::istringstream(row) >> function >> position >> name;
    std::set<std::string> values;
    for (const std::string& sql : statements) {
      for (const Rows& call : calls_of(function, sql))
        values.insert(value_in(call, position, name));
    }
    if (values.empty()) continue;
    checked.insert(function);
    values.erase("");
    EXPECT_GE(values.size(), 2) << fmt::format("argument {} ({}) of {}() is only ever {{{}}}",
                                               position + 1, name, function, fmt::join(values, ""));
  }
  EXPECT_THAT(checked, testing::IsSupersetOf({"pg_prewarm", "verify_heapam", "bt_index_check",
                                              "bt_index_parent_check"}));
}

}  // namespace
}  // namespace streamcheck
