#include "properties/evidence/stream_flags.h"

#include <fmt/core.h>
#include "framework/evidence/runs.h"

namespace streamcheck::properties {
namespace {

std::optional<Violation> unfit_flag(const TraceRecord& begin) {
  if (begin.work == Work::maintenance && !begin.maintenance) {
    return Violation{"no-maintenance-flag",
                     "a stream of VACUUM, ANALYZE or CREATE INDEX is begun without "
                     "READ_STREAM_MAINTENANCE, so maintenance_io_concurrency does not govern it",
                     "", begin.statement};
  }
  if (begin.work != Work::query || !begin.maintenance) return {};
  return Violation{"undue-maintenance-flag",
                   "a stream of a query's scan is begun with READ_STREAM_MAINTENANCE, so "
                   "effective_io_concurrency does not govern it",
                   "", begin.statement};
}

std::optional<Violation> blocking_in_a_batch(const TraceRecord& ask) {
  constexpr std::array details{"",       "reads-a-page",  "locks-a-buffer", "waits-for-a-lock",
                               "sleeps", "starts-a-batch"};
  constexpr std::array deeds{"",
                             "reads a page",
                             "locks a buffer",
                             "takes a heavyweight lock",
                             "passes a vacuum delay point",
                             "starts another batch"};
  const auto call = static_cast<std::size_t>(ask.blocking_call);
  if (ask.blocking_call == BlockingCall::none) return {};
  Violation violation = violation_at(
      ask, std::string("batch-callback-") + details.at(call),
      fmt::format("the callback of a stream with READ_STREAM_USE_BATCHING {}, which can deadlock "
                  "with the reads that are staged. Drop the flag, or first call {}()",
                  deeds.at(call),
                  ask.blocking_call == BlockingCall::batch ? "pgaio_exit_batchmode"
                                                           : "pgaio_submit_staged"));
  violation.subject.clear();
  return violation;
}

std::optional<Violation> beyond_its_settings(const TraceRecord& begin, const TraceRecord& read) {
  if (read.ios > begin.io_limit) {
    return violation_at(read, "too-many-reads-in-flight",
                        fmt::format("the stream has {} reads in flight, and its settings allow {}",
                                    read.ios, begin.io_limit));
  }
  if (begin.synchronous && read.needs_wait && !read.synchronous) {
    return violation_at(read, "asynchronous-read",
                        "the stream starts an asynchronous read, and its concurrency is set to 0");
  }
  if (read.advised && !begin.advised) {
    return violation_at(
        read, "undue-advice",
        "the stream advises the kernel of a read, which its flags or settings rule out");
  }
  if (read.requested <= std::max(begin.combine_limit, read.combine_limit)) return {};
  return violation_at(read, "read-too-long",
                      fmt::format("the stream reads {} blocks at once, and io_combine_limit is {}",
                                  read.requested, read.combine_limit));
}

}  // namespace

Verdict fits_its_flags_and_settings(const StreamTrace& stream) {
  const TraceRecord& begin = stream.front();
  Verdict verdict = held_unless(unfit_flag(begin));
  for (const TraceRecord& record : stream) {
    const bool is_a_real_read = record.mark == Mark::read && !begin.simulated && begin.io_limit > 0;
    if (auto violation =
            is_a_real_read ? beyond_its_settings(begin, record) : blocking_in_a_batch(record))
      return verdict += violated(*violation);
  }
  return verdict;
}

}  // namespace streamcheck::properties
