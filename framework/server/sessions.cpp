#include "framework/server/sessions.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "framework/server/server_log.h"
#include "framework/system/interruption.h"

namespace streamcheck {

void refuse_server(const std::string& sql, const SqlError& error) {
  throw TargetBroken(fmt::format("the server refuses `{}`: {}", sql, error.message),
                     "Check that this install passes PostgreSQL's own tests.");
}

Connection& Sessions::connection(Session session) {
  std::unique_ptr<Connection>& slot = session == Session::second ? second_ : under_test_;
  if (slot) return *slot;
  slot = cluster_.connect();
  if (session == Session::second) {
    cluster_.control().second_backend_pid = cluster_.plan().exempt_pid = slot->backend_pid();
  }
  return *slot;
}

void Sessions::close_second() {
  second_.reset();
  cluster_.control().second_backend_pid = cluster_.plan().exempt_pid = 0;
}

void Sessions::close_all() {
  close_second();
  under_test_.reset();
}

Result Sessions::execute(Session session, const std::string& sql,
                         const std::function<void()>& while_waiting, LongResult long_result) {
  Connection& chosen = connection(session);
  if (chosen.busy()) finish_event(await(chosen, while_waiting));
  chosen.send(sql, long_result);
  return await(chosen, while_waiting);
}

Rows Sessions::require(const std::string& sql) {
  Result result = execute(Session::under_test, sql);
  if (result.error) refuse_server(sql, *result.error);
  return std::move(result.rows);
}

void Sessions::start_event(const std::string& sql) {
  connection(Session::second).send(sql, LongResult::digested_in_order);
}

void Sessions::finish_event(const Result& result) {
  if (!event_error_) event_error_ = result.error;
  cluster_.control().requested_event = no_event;
}

std::optional<SqlError> Sessions::finish_events(const std::function<void()>& while_waiting) {
  if (second_ && second_->busy()) finish_event(await(*second_, while_waiting));
  return std::exchange(event_error_, std::nullopt);
}

std::optional<Result> Sessions::receive(Connection& connection) {
  std::optional<Result> result = connection.receive();
  if (connection.lost()) {
    throw ServerLost(cluster_.explain_lost_connection(result ? result->error : std::nullopt));
  }
  if (result && result->error) refuse_if_machine_failed(result->error->message);
  return result;
}

Result Sessions::await(Connection& awaited, const std::function<void()>& while_waiting) {
  constexpr int poll_ms = 2;
  HangDetector detector(limits);
  for (Stopwatch since_sample;;) {
    stop_if_interrupted();
    const bool event_running = second_ && second_.get() != &awaited && second_->busy();
    std::array<pollfd, 3> watched{{{awaited.socket(), POLLIN, 0},
                                   {cluster_.wake_fd(), POLLIN, 0},
                                   {event_running ? second_->socket() : -1, POLLIN, 0}}};
    poll(watched.data(), watched.size(), poll_ms);

    eventfd_t signals = 0;
    if (watched[1].revents != 0) eventfd_read(cluster_.wake_fd(), &signals);
    if (watched[2].revents != 0) {
      if (const auto result = receive(*second_)) finish_event(*result);
    }
    if (while_waiting) while_waiting();
    if (watched[0].revents != 0 || awaited.lost()) {
      if (auto result = receive(awaited)) return std::move(*result);
    }
    if (awaited.bytes_received() > limits.result_bytes) {
      throw ServerLost(
          {false, "runaway",
           fmt::format("the result is larger than the limit of {} MB", limits.result_bytes >> 20U),
           true});
    }
    if (since_sample.elapsed() < HangDetector::interval) continue;
    const std::uint64_t progress = cluster_.control().trace.appended() +
                                   cluster_.plan().reads.appended() + awaited.bytes_received();
    if (auto hang = detector.take({std::exchange(since_sample, {}).elapsed(),
                                   activity_of_family(cluster_.postmaster_pid()), progress,
                                   cluster_.control().wait}))
      throw ServerLost(std::move(*hang));
  }
}

}  // namespace streamcheck
