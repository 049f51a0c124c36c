#pragma once

#include <chrono>
#include <functional>

#include "framework/server/cluster.h"
#include "framework/server/hang_detector.h"

namespace streamcheck {

// For one of our own statements, whose failure is no finding.
[[noreturn]] void refuse_server(const std::string& sql, const SqlError& error);

// The connections to a cluster, one for each actor. Each is opened when it is first used.
class Sessions {
 public:
  explicit Sessions(Cluster& cluster) : cluster_(cluster) {}

  // Calls `while_waiting` whenever the probe signals, and every few milliseconds.
  Result execute(Session session, const std::string& sql,
                 const std::function<void()>& while_waiting = {},
                 LongResult long_result = LongResult::kept_whole);

  // For our own statements.
  Rows require(const std::string& sql);

  // Waits until a busy connection has input or the probe signals, and gives false if neither came.
  bool await_input(std::chrono::microseconds timeout);

  // Takes in what await_input() has found. Gives the statement's result once it is whole.
  std::optional<Result> receive(Session session);

  // Its backend has been told to end, so losing the connection is no crash.
  void expect_end_of(Session session) { slot_of(session).is_ending = true; }

  Connection& connection(Session session);
  [[nodiscard]] bool is_open(Session session) { return slot_of(session).connection != nullptr; }
  void close(Session session);
  void close_all_but_the_first();
  // Of the first, which it then opens anew. Throws ServerLost if the backend crashes or hangs
  // instead.
  void close_and_await_exit();
  // So that one that crashes on its way out is not blamed on a later case.
  void await_leaving_io_workers();

  StatementLimits limits;

 private:
  void await_exit_of(pid_t process);
  struct Slot {
    std::unique_ptr<Connection> connection;
    bool has_input = false;
    bool is_ending = false;
  };

  Slot& slot_of(Session session) { return slots_.at(static_cast<int>(session)); }

  Cluster& cluster_;
  std::array<Slot, actor_count> slots_;
};

}  // namespace streamcheck
