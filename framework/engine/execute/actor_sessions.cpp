#include "framework/engine/execute/actor_sessions.h"

#include <strings.h>

namespace streamcheck {
namespace {

bool is_a_setting(const Statement& statement) {
  return strncasecmp(statement.sql.c_str(), "SET ", 4) == 0 ||
         strncasecmp(statement.sql.c_str(), "RESET ", 6) == 0;
}

std::vector<Result> results_alone(ReusedCluster& reused, Statements steps, Session session) {
  std::vector<Result> results;
  for (Statement& step : steps) {
    step.session = session;
    if (results.emplace_back(reused.execute(step)).error) break;
  }
  if (reused.sessions().connection(session).in_transaction())
    reused.sessions().execute(session, "ROLLBACK");
  return results;
}

}  // namespace

std::vector<ActorRun> prepare_actors(ReusedCluster& reused, const RunInput& input) {
  const Script& script = input.script;
  std::vector<ActorRun> actors;
  for (const ActorScript& actor : script.actors) {
    const auto session = static_cast<Session>(actors.size() + 1);
    ActorRun& added = actors.emplace_back();
    if (actor.steps.empty()) continue;
    const auto reset = [&] {
      reused.require({.sql = "DISCARD ALL", .session = session});
      for (Statement statement : script.setup) {
        statement.session = session;
        if (actor.role == Role::copies && is_a_setting(statement)) reused.require(statement);
      }
      reused.require({.sql = session_settings_sql(reused, input) + "SELECT streamcheck.join_run()",
                      .session = session});
    };
    if (actor.role == Role::reads && !actor.steps.front().origin.empty()) {
      reset();
      added.alone = results_alone(reused, actor.steps, session);
    }
    reset();
    reused.sessions().connection(session).take_warnings();
  }
  return actors;
}

}  // namespace streamcheck
