#include "framework/server/sessions.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "framework/server/server_log.h"
#include "framework/server/statement_watch.h"
#include "framework/system/interruption.h"

namespace streamcheck {

void refuse_server(const std::string& sql, const SqlError& error) {
  throw TargetBroken(fmt::format("the server refuses `{}`: {}", sql, error.message),
                     "Check that this install passes PostgreSQL's own tests.");
}

Connection& Sessions::connection(Session session) {
  std::unique_ptr<Connection>& connection = slot_of(session).connection;
  if (connection) return *connection;
  connection = cluster_.connect();
  cluster_.control().actors.at(static_cast<int>(session)).pid = connection->backend_pid();
  return *connection;
}

void Sessions::close(Session session) {
  slot_of(session) = {};
  cluster_.control().actors.at(static_cast<int>(session)).pid = 0;
}

// It is there until the postmaster has learnt how it ended.
void Sessions::await_exit_of(pid_t process) {
  for (StatementWatch watch(cluster_, Session::under_test, limits);
       process != 0 && kill(process, 0) == 0;) {
    stop_if_interrupted();
    await_input(std::chrono::microseconds(200));
    if (auto crash_or_hang = watch.check(0)) throw ServerLost(std::move(*crash_or_hang));
  }
}

void Sessions::close_and_await_exit() {
  slot_of(Session::under_test) = {};
  await_exit_of(cluster_.control().actors.front().pid);
  cluster_.control().actors.front().pid = 0;
  connection(Session::under_test);
}

void Sessions::await_leaving_io_workers() {
  auto& workers = cluster_.control().leaving_io_workers;
  if (std::ranges::count(workers, 0) == std::ssize(workers)) return;
  for (std::int32_t& worker : workers) await_exit_of(std::exchange(worker, 0));
  // The postmaster answers only when it has dealt with their ends.
  cluster_.connect();
}

void Sessions::close_all_but_the_first() {
  for (int actor = 1; actor < actor_count; ++actor) close(static_cast<Session>(actor));
}

Result Sessions::execute(Session session, const std::string& sql,
                         const std::function<void()>& while_waiting, LongResult long_result) {
  constexpr std::chrono::milliseconds pause{2};
  connection(session).send(sql, long_result);
  for (StatementWatch watch(cluster_, session, limits);;) {
    stop_if_interrupted();
    await_input(pause);
    if (while_waiting) while_waiting();
    if (auto result = receive(session)) return std::move(*result);
    if (auto crash_or_hang = watch.check(connection(session).bytes_received()))
      throw ServerLost(std::move(*crash_or_hang));
  }
}

Rows Sessions::require(const std::string& sql) {
  Result result = execute(Session::under_test, sql);
  if (result.error) refuse_server(sql, *result.error);
  return std::move(result.rows);
}

bool Sessions::await_input(std::chrono::microseconds timeout) {
  std::array<pollfd, actor_count + 1> watched{};
  for (int actor = 0; actor < actor_count; ++actor) {
    const Connection* connection = slots_.at(actor).connection.get();
    watched.at(actor) = {connection != nullptr && connection->busy() ? connection->socket() : -1,
                         POLLIN, 0};
  }
  watched.back() = {cluster_.wake_fd(), POLLIN, 0};
  const timespec patience{0, std::chrono::nanoseconds(timeout).count()};
  ppoll(watched.data(), watched.size(), &patience, nullptr);

  eventfd_t signals = 0;
  if (watched.back().revents != 0) eventfd_read(cluster_.wake_fd(), &signals);
  for (int actor = 0; actor < actor_count; ++actor)
    slots_.at(actor).has_input = watched.at(actor).revents != 0;
  return signals != 0 || std::ranges::any_of(slots_, &Slot::has_input);
}

std::optional<Result> Sessions::receive(Session session) {
  Slot& slot = slot_of(session);
  if (!slot.connection || !slot.connection->busy()) return {};
  if (!std::exchange(slot.has_input, false) && !slot.connection->lost()) return {};
  std::optional<Result> result = slot.connection->receive();
  if (!slot.connection->lost()) {
    if (result && result->error && !(cluster_.plan().armed && cluster_.has_faked_a_full_disk()))
      refuse_if_machine_failed(result->error->message);
    return result;
  }
  const bool is_terminated = session == Session::under_test && cluster_.plan().armed &&
                             cluster_.may_end_the_session(result ? result->error : std::nullopt);
  if (!slot.is_ending && !is_terminated)
    throw ServerLost(cluster_.explain_lost_connection(result ? result->error : std::nullopt));
  // The operation's process id stays, since its exit is a part of the run.
  is_terminated ? void(slot = {}) : close(session);
  // One that left between two statements leaves only an error of libpq's own.
  return result && result->error && !result->error->sqlstate.empty()
             ? result
             : Result{.error = SqlError{"57P01", "terminated"}};
}

}  // namespace streamcheck
