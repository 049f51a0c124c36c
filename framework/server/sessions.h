#pragma once

#include <chrono>
#include <functional>

#include "framework/server/cluster.h"
#include "framework/server/hang_detector.h"

namespace streamcheck {

// For one of our own statements, whose failure is no finding.
[[noreturn]] void refuse_server(const std::string& sql, const SqlError& error);

// The two connections to a cluster: the backend under test, and a second one for events.
class Sessions {
 public:
  explicit Sessions(Cluster& cluster) : cluster_(cluster) {}

  // Calls `while_waiting` whenever the probe signals, and every few milliseconds.
  Result execute(Session session, const std::string& sql,
                 const std::function<void()>& while_waiting = {},
                 LongResult long_result = LongResult::kept_whole);

  // For our own statements.
  Rows require(const std::string& sql);

  // The second backend works on this during the following calls of execute().
  void start_event(const std::string& sql);

  // Gives the first error of the events since the last call.
  std::optional<SqlError> finish_events(const std::function<void()>& while_waiting);

  [[nodiscard]] bool event_has_failed() const { return event_error_.has_value(); }

  Connection& connection(Session session);
  [[nodiscard]] bool has_second() const { return second_ != nullptr; }
  void close_second();
  void close_all();

  StatementLimits limits;

 private:
  Result await(Connection& awaited, const std::function<void()>& while_waiting);
  std::optional<Result> receive(Connection& connection);
  void finish_event(const Result& result);

  Cluster& cluster_;
  std::unique_ptr<Connection> under_test_;
  std::unique_ptr<Connection> second_;
  std::optional<SqlError> event_error_;
};

}  // namespace streamcheck
