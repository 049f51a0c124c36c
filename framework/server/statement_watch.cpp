#include "framework/server/statement_watch.h"

#include <fmt/core.h>

namespace streamcheck {

std::optional<CrashOrHang> StatementWatch::check(std::size_t bytes_received) {
  if (bytes_received > limits_.result_bytes) {
    return CrashOrHang{
        false, "runaway",
        fmt::format("the result is larger than the limit of {} MB", limits_.result_bytes >> 20U),
        true};
  }
  if (since_sample_.elapsed() < HangDetector::interval) return {};
  const Control& control = cluster_->control();
  const std::uint64_t progress = control.trace.appended() + cluster_->plan().reads.appended() +
                                 cluster_->plan().holds.releases + bytes_received;
  std::optional<CrashOrHang> hang = detector_.take(
      {std::exchange(since_sample_, {}).elapsed(), activity_of_family(cluster_->postmaster_pid()),
       progress, control.actors.at(static_cast<int>(session_)).wait});
  if (hang) hang->stack = cluster_->stack_of(control.actors.at(static_cast<int>(session_)).pid);
  return hang;
}

}  // namespace streamcheck
