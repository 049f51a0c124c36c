#pragma once

#include <map>
#include <optional>

#include "framework/model/cases/target.h"
#include "framework/server/sessions.h"
#include "framework/server/throwaway_cluster.h"

namespace streamcheck {

// The case cannot even be set up with its settings, so it says nothing.
struct UnfitCase : std::runtime_error {
  using runtime_error::runtime_error;
};

// One worker's cluster of one install. Restarts and fixtures are what cost, so it keeps both for
// as long as the cases allow.
class ReusedCluster {
 public:
  explicit ReusedCluster(const Server& server) : server_(server) {}

  [[nodiscard]] const Server& server() const { return server_; }
  Cluster& cluster() { return **cluster_; }
  Sessions& sessions() { return *sessions_; }

  void start_for(const Case& tested, const Target& target, Seconds statement_limit);
  void provide_fixture(const Script& script);
  void invalidate_fixture() { fixture_.reset(); }
  void crash_and_recover();

  // After a crash, or anything else that the next case must not inherit.
  void discard();

  Result execute(const Statement& statement);
  // For a statement that the caller sends itself. Gives how its result is to be kept.
  LongResult prepare_for(const Statement& statement);
  // FILE:LINE of the statement that was sent last, if a user wrote it.
  [[nodiscard]] const std::string& last_origin() const { return last_origin_; }

  // For our own statements. Throws UnfitCase if the pool is too small even for them.
  Rows require(const Statement& statement);

  [[nodiscard]] const std::string& first_transaction() const { return first_transaction_; }

  // Every callback that has been given to a stream, and whether ever in a case's steps.
  void note_callbacks(const std::vector<TraceRecord>& trace);
  [[nodiscard]] const std::map<CodeLocation, bool>& callbacks() const { return callbacks_; }

  // By TraceRecord::caller. It serves all runs until the server has seen another caller.
  std::shared_ptr<const Callers> callers();

  Settings extra_settings;
  PhaseSeconds phases;

 private:
  void connect(StatementLimits limits);
  void remove_the_last_fixture();

  const Server& server_;
  Settings settings_;
  std::string tablespace_sql_;  // that was run last
  std::optional<ThrowawayCluster> cluster_;
  std::optional<Sessions> sessions_;
  std::optional<std::string> fixture_;
  std::string first_transaction_;
  std::string last_origin_;
  std::string recorded_target_;  // the last target, if that is a recorded one
  bool has_run_users_sql_ = false;
  int fixtures_built_ = 0;
  std::map<CodeLocation, bool> callbacks_;
  std::shared_ptr<const Callers> callers_;
  std::pair<pid_t, std::uint32_t> callers_version_;
};

}  // namespace streamcheck
