// Watches what a stream asks of the buffer manager. ReadBuffersOperation is public, and shows the
// strategy that a read really uses, whatever a patch has done to the stream.

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/simulate/call_faults.h"
#include "framework/probe/simulate/call_mutants.h"
#include "framework/probe/simulate/stream_mutants.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/counted_effects.h"
#include "framework/probe/watch/meetings.h"
#include "framework/probe/watch/pin_counter.h"
#include "framework/probe/watch/strategies.h"

namespace streamcheck::probe {
namespace {

decltype(StartReadBuffers)* real_start_many;
decltype(StartReadBuffer)* real_start_one;
decltype(WaitReadBuffers)* real_wait;

// Depending on inlining, ReadBufferExtended() may pass through these functions too.
Stream* real_stream_reading() {
  return running_stream != nullptr && running_stream->reader == Reader::real ? running_stream
                                                                             : nullptr;
}

template <typename Start>
bool watch_start(ReadBuffersOperation* operation, BlockNumber block, const int& count, int flags,
                 bool single, Start start) {
  Stream* stream = real_stream_reading();
  if (stream == nullptr || !stream->recording) return start();

  if (stream->draining) forget_abandoned_ios(*stream);
  if (stream->fork == MAIN_FORKNUM)
    stream->met_another_actor |= record_meeting(stream->watched, block, count);
  mutants::before_read_is_seen(*stream, *operation);
  TraceRecord record = record_of(*stream, Mark::read);
  record.block = block;
  record.single = single;
  record.requested = static_cast<std::int16_t>(count);
  record.allowance = static_cast<std::int16_t>(
      remaining_pin_allowance(record.temporary, buffers_pinned(record.temporary)));
  record.strategy_use = classify_strategy(*stream, operation->strategy);
  record.after_rescan = stream->rescanned;
  describe_strategy(operation->strategy, record);

  const ReadAccounts before = read_accounts();
  record.needs_wait = mutants::start_read(*stream, *operation, start);
  count_stream_read(*stream, before, count);

  record.synchronous = (flags & READ_BUFFERS_SYNCHRONOUSLY) != 0;
  record.advised = (flags & READ_BUFFERS_ISSUE_ADVICE) != 0;
  if (record.needs_wait) {
    ++stream->seen.reads;
    stream->seen.blocks += count;
    stream->ios =
        allocated_for_us(stream->context, [&] { return lappend(stream->ios, operation); });
  }
  record.count = static_cast<std::int16_t>(count);
  record.pins_taken = static_cast<std::int16_t>(stream->pins - record.pins);
  record.pins = stream->pins;
  record.ios = static_cast<std::int16_t>(list_length(stream->ios));
  log_record(record);
  if (record.needs_wait && stream->watched != faults::no_relation)
    pass_moment(Moment::start_of_a_read);
  return record.needs_wait;
}

bool start_many(ReadBuffersOperation* operation, Buffer* buffers, BlockNumber block, int* count,
                int flags) {
  if (const Stream* stream = real_stream_reading()) mutants::shorten_read(*stream, *count);
  return watch_start(operation, block, *count, flags, false,
                     [&] { return real_start_many(operation, buffers, block, count, flags); });
}

bool start_one(ReadBuffersOperation* operation, Buffer* buffer, BlockNumber block, int flags) {
  return watch_start(operation, block, 1, flags, true,
                     [&] { return real_start_one(operation, buffer, block, flags); });
}

// The wait has a result from 19 on.
template <typename Result>
Result counted_wait(Stream& stream, ReadBuffersOperation* operation,
                    Result (*real)(ReadBuffersOperation*)) {
  const ReadAccounts before = read_accounts();
  if constexpr (std::is_void_v<Result>) {
    real(operation);
    count_stream_read(stream, before, 0);
  } else {
    const Result result = real(operation);
    const bool has_waited = result || (operation->flags & READ_BUFFERS_SYNCHRONOUSLY) != 0;
    ++(has_waited ? stream.seen.waits : stream.seen.needless_waits);
    count_stream_read(stream, before, 0);
    return result;
  }
}

auto wait(ReadBuffersOperation* operation) -> decltype(real_wait(operation)) {
  Stream* stream = real_stream_reading();
  if (stream != nullptr && mutants::skips_wait(*stream, *operation))
    return decltype(real_wait(operation))();
  if (stream == nullptr || !stream->recording) return real_wait(operation);
  stream->ios = list_delete_ptr(stream->ios, operation);
  if (stream->watched != faults::no_relation) pass_moment(Moment::wait_for_a_read);
  mutants::before_a_wait(*stream);
  return counted_wait(*stream, operation, real_wait);
}

const Installer read_monitor_installer([] {
  real_start_many = HOOK(StartReadBuffers, start_many);
  real_start_one = HOOK(StartReadBuffer, start_one);
  real_wait = HOOK(WaitReadBuffers, wait);
});

}  // namespace
}  // namespace streamcheck::probe
