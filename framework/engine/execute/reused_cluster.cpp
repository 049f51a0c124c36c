#include "framework/engine/execute/reused_cluster.h"

#include <fmt/core.h>

#include <bitset>

#include "framework/evidence/server_message.h"
#include "framework/model/cases/fixed_settings.h"
#include "framework/schema/schema.h"

namespace streamcheck {
namespace {

// Nothing vacuums the catalogs, and every fixture leaves dead rows in them.
constexpr int fixtures_per_cluster = 300;

constexpr const char* limit_exceeded = "54000";

}  // namespace

void ReusedCluster::start_for(const Case& tested, const Target& target, Seconds statement_limit) {
  Settings wanted = settings_among(tested, server_settings(target));
  wanted["io_method"] = tested.io_method;
  for (const Settings& more : {extra_settings, pool_settings, planner_settings, quiet_settings})
    wanted.insert(more.begin(), more.end());
  wanted = server_.supported(wanted, target.settings);

  // A test may have changed anything, such as the extensions that other targets rely on.
  if (fixtures_built_ >= fixtures_per_cluster ||
      (!recorded_target_.empty() && recorded_target_ != target.name))
    discard();
  recorded_target_ = target.is_recorded ? target.name : "";
  has_run_users_sql_ |= !target.sql.empty();
  if (cluster_ && wanted != settings_) {
    sessions_.reset();
    fixture_.reset();
    if (!cluster_->restart(wanted)) discard();
  }
  settings_ = std::move(wanted);
  connect({statement_limit});
  if (const std::string sql = tablespace_sql(tested); sql != tablespace_sql_) {
    require({sql});
    tablespace_sql_ = sql;
  }
}

void ReusedCluster::connect(StatementLimits limits) {
  if (!cluster_) {
    cluster_.emplace(server_, settings_);
    tablespace_sql_ = tablespace_sql({});
  }
  if (!sessions_) sessions_.emplace(cluster());
  sessions_->limits = limits;
  sessions_->connection(Session::under_test);
}

void ReusedCluster::remove_the_last_fixture() {
  constexpr const char* new_schema =
      "DROP SCHEMA IF EXISTS public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO "
      "PUBLIC";
  if (sessions().is_open(Session::second))
    require({.sql = "DISCARD ALL", .session = Session::second});
  require({"DISCARD ALL"});
  if (!has_run_users_sql_) {
    require({new_schema});
    return;
  }
  const Rows statements = require({"SELECT streamcheck.statements_that_clean_up()"});
  // One may have gone with an earlier one.
  for (const std::string& sql : statements) execute({sql});
  if (!execute({new_schema}).error) return;
  const StatementLimits limits = sessions().limits;
  sessions_.reset();
  cluster_.reset();
  connect(limits);
}

void ReusedCluster::provide_fixture(const Script& script) {
  std::string wanted;
  for (const Statement& statement : script.setup) wanted += statement.sql + '\n';
  if (fixture_ == wanted) return;

  fixture_.reset();
  ++fixtures_built_;
  remove_the_last_fixture();
  first_transaction_ =
      require({"SELECT pg_snapshot_xmax(pg_current_snapshot()) FROM seed()"}).at(0);
  for (const Statement& statement : script.setup) require(statement);
  fixture_ = std::move(wanted);
}

void ReusedCluster::crash_and_recover() {
  cluster().crash_and_restart();
  sessions().close_all_but_the_first();
  sessions().close(Session::under_test);
  fixture_.reset();
}

void ReusedCluster::discard() {
  sessions_.reset();
  cluster_.reset();
  fixture_.reset();
  fixtures_built_ = 0;
  has_run_users_sql_ = false;
}

LongResult ReusedCluster::prepare_for(const Statement& statement) {
  last_origin_ = statement.origin;
  return statement.origin.empty()                  ? LongResult::kept_whole
         : statement.compare == Compare::unordered ? LongResult::digested_in_any_order
                                                   : LongResult::digested_in_order;
}

Result ReusedCluster::execute(const Statement& statement) {
  return sessions().execute(statement.session, statement.sql, {}, prepare_for(statement));
}

Rows ReusedCluster::require(const Statement& statement) {
  Result result = execute(statement);
  if (!result.error) return std::move(result.rows);
  if (is_out_of_buffers(*result.error) || result.error->sqlstate == limit_exceeded ||
      (!recorded_target_.empty() && !statement.origin.empty() && !reports_damage(*result.error))) {
    sessions().execute(statement.session, "ROLLBACK");
    throw UnfitCase{result.error->message};
  }
  if (!statement.origin.empty()) {
    throw TargetBroken(fmt::format("{}: {}", statement.origin, result.error->message),
                       "Correct the statement. It must work for every value of the parameters.");
  }
  refuse_server(statement.sql, *result.error);
}

std::shared_ptr<const Callers> ReusedCluster::callers() {
  const Control& control = cluster().control();
  const std::pair version(cluster().postmaster_pid(), control.callers_described.load());
  if (std::exchange(callers_version_, version) == version && callers_) return callers_;
  Callers all;
  for (std::size_t index = 0; index < control.callers.size(); ++index) {
    if (const CodeOrigin& origin = control.callers[index]; origin.address != 0)
      all[index] = {origin.module.data(), origin.offset};
  }
  return callers_ = std::make_shared<Callers>(std::move(all));
}

void ReusedCluster::note_callbacks(const std::vector<TraceRecord>& trace) {
  std::bitset<max_callbacks> under_test;
  for (const TraceRecord& record : trace) {
    if (record.mark == Mark::begin && record.relation != faults::no_relation)
      under_test.set(record.callback);
  }
  const auto& origins = cluster().control().callbacks;
  for (std::size_t index = 0; index < origins.size() && origins[index].address != 0; ++index) {
    callbacks_[{origins[index].module.data(), origins[index].offset}] |= under_test[index];
  }
}

}  // namespace streamcheck
