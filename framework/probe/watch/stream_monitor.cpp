// The stream monitor stands on both sides of every stream: between the consumer and the stream
// functions, and between the stream and its callback. It judges nothing. A consumer that takes one
// block of two and resets leaves this trace:
//
//   begin                 pins 0
//   ask 7, ask 8          the callback ran ahead
//   read 7, count 2       pins 2, one I/O  (from read_monitor.cpp)
//   hand-over 7           pins 1: the other pin is now the consumer's
//   reset                 pins 0, no I/O
//
// End calls reset, and reset calls next-buffer. Those inner calls pass through unrecorded.

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/simulate/cache_flushes.h"
#include "framework/probe/simulate/call_faults.h"
#include "framework/probe/simulate/call_mutants.h"
#include "framework/probe/simulate/events.h"
#include "framework/probe/simulate/side_effect_mutants.h"
#include "framework/probe/simulate/simulated_reader.h"
#include "framework/probe/simulate/stream_mutants.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/batch_mode.h"
#include "framework/probe/watch/callback_origins.h"
#include "framework/probe/watch/exec_mode.h"
#include "framework/probe/watch/kind_of_work.h"
#include "framework/probe/watch/object_uses.h"
#include "framework/probe/watch/strategies.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "common/hashfn.h"
#include "replication/logicallauncher.h"
#include "storage/lmgr.h"
}

namespace streamcheck::probe {
namespace {

decltype(read_stream_begin_relation)* real_begin;
decltype(read_stream_next_buffer)* real_next_buffer;
decltype(read_stream_next_block)* real_next_block;
decltype(read_stream_reset)* real_reset;
decltype(read_stream_end)* real_end;

std::uint32_t hash_of(const Stream& stream, const void* per_buffer_data) {
  if (stream.per_buffer_bytes == 0 || per_buffer_data == nullptr) return 0;
  return hash_bytes(static_cast<const unsigned char*>(per_buffer_data),
                    static_cast<int>(stream.per_buffer_bytes));
}

bool is_paced(const Stream& stream) {
  return stream.watched != faults::no_relation;
}

BlockNumber ask_callback(ReadStream* real, void* monitored, void* per_buffer_data) {
  Stream& stream = *static_cast<Stream*>(monitored);
  if (stream.consumer_takes_block) {
    stream.callback_was_asked = true;
    return stream.callback(real, stream.callback_data, per_buffer_data);
  }
  if (stream.reader != Reader::real) per_buffer_data = simulated::space_for_next_block(stream);

  Stream* const caller = running_stream;
  running_stream = nullptr;
  stream.in_callback = true;
  stream.batch = {};
  mutants::in_callback(stream);
  const Pace entered = is_paced(stream) ? enter_consumer() : Pace{};
  if (is_paced(stream)) pass_moment(Moment::callback);
  const BlockNumber block = mutants::callback_gives_up(stream)
                                ? InvalidBlockNumber
                                : stream.callback(real, stream.callback_data, per_buffer_data);
  const Pace left = is_paced(stream) ? leave_consumer() : Pace{};
  stream.in_callback = false;
  running_stream = caller;

  if (stream.recording) {
    TraceRecord record = record_of(stream, Mark::ask);
    record.block = block;
    record.blocking_call = stream.batch.breach;
    if (stream.scan != nullptr) record.scan_blocks = stream.scan->rs_nblocks;
    describe_pace(entered, left, record);
    if (block != InvalidBlockNumber) record.data_hash = hash_of(stream, per_buffer_data);
    log_record(record);
  }
  return mutants::block_from_callback(stream, block);
}

bool works_unasked() {
  return IsLogicalLauncher() || AmAutoVacuumLauncherProcess() || AmAutoVacuumWorkerProcess();
}

Stream& describe_new_stream(int flags, BufferAccessStrategy strategy, ForkNumber fork,
                            ReadStreamBlockNumberCB callback, void* callback_data,
                            std::size_t per_buffer_bytes) {
  Stream& stream = *open_stream();
  stream.reader = mode().reader;
  stream.recording = mode().recording && (mode().under_exec || !works_unasked());
  stream.flags = flags;
  stream.given_strategy = strategy;
  stream.fork = fork;
  stream.callback = callback;
  stream.callback_data = callback_data;
  stream.callback_index = register_callback(callback);
  stream.per_buffer_bytes = per_buffer_bytes;
  stream.failsafe_at_begin = VacuumFailsafeActive;
  return stream;
}

ReadStream* record_begin(Stream& stream, void* caller, ReadStream* real) {
  stream.real = real;
  note_stream_on(stream.relation, stream.callback_index);
  if (stream.reader != Reader::real) simulated::begin(stream);
  if (mode().under_exec) evict_ahead_of(stream);
  if (stream.recording) {
    TraceRecord record = record_of(stream, Mark::begin);
    record.caller = register_caller(caller);
    describe_strategy(stream.given_strategy, record);
    record.maintenance = (stream.flags & READ_STREAM_MAINTENANCE) != 0;
    record.work = kind_of_work(record.maintenance);
    record.by_the_server = works_unasked();
    record.excludes_others = stream.relation != nullptr && record.maintenance &&
                             CheckRelationLockedByMe(stream.relation, AccessExclusiveLock, false);
    if (stream.watched != faults::no_relation) {
      record.io_limit = static_cast<std::int16_t>(std::max(1, io_concurrency_of(stream)));
      record.synchronous = SERVER_HAS_AIO && io_concurrency_of(stream) == 0;
      record.advised = may_advise_the_kernel(stream);
    }
    log_record(record);
  }
  return real;
}

// Only the heap's passes give up their strategy when the failsafe engages.
bool is_heap_vacuum(Relation relation, int flags) {
  return (flags & READ_STREAM_MAINTENANCE) != 0 && relation->rd_tableam != nullptr &&
         is_running(PROGRESS_COMMAND_VACUUM);
}

ReadStream* begin(int flags, BufferAccessStrategy strategy, Relation relation, ForkNumber fork,
                  ReadStreamBlockNumberCB callback, void* callback_data,
                  std::size_t per_buffer_bytes) {
  Stream& stream =
      describe_new_stream(flags, strategy, fork, callback, callback_data, per_buffer_bytes);
  stream.relation = relation;
  stream.file = relation->rd_locator;
  stream.persistence = relation->rd_rel->relpersistence;
  stream.watched = watched_index(relation);
  if (stream.watched != faults::no_relation) flush_caches_before_a_stream();
  if (is_heap_vacuum(relation, flags)) stream.consumer = Consumer::vacuum;
  if (mutants::is_active_on(stream, "scan-claims-maintenance"))
    stream.flags |= READ_STREAM_MAINTENANCE;
  return record_begin(stream, __builtin_return_address(0),
                      real_begin(stream.flags, mutants::strategy_at_begin(stream), relation, fork,
                                 ask_callback, &stream, per_buffer_bytes));
}

bool is_intact(const Stream& stream, Buffer buffer) {
  BufferDesc* descriptor = BufferIsLocal(buffer) ? GetLocalBufferDescriptor(-buffer - 1)
                                                 : GetBufferDescriptor(buffer - 1);
  return (buffer_state(descriptor) & BM_VALID) != 0 &&
         BufTagMatchesRelFileLocator(&descriptor->tag, &stream.file) &&
         BufTagGetForkNum(&descriptor->tag) == stream.fork;
}

void record_next_buffer(Stream& stream, Buffer buffer, const void* per_buffer_data,
                        const Pace& pace_at_call, void* caller) {
  TraceRecord record =
      record_of(stream, buffer == InvalidBuffer ? Mark::exhausted : Mark::hand_over);
  record.caller = register_caller(caller);
  if (buffer == InvalidBuffer) return log_record(record);
  record.block = BufferGetBlockNumber(buffer);
  record.data_hash = hash_of(stream, per_buffer_data);
  record.intact = is_intact(stream, buffer);
  record.permanent = is_permanent(buffer);
  describe_pace(stream.pace_at_last_block, pace_at_call, record);
  log_record(record);
  if (is_paced(stream)) mutants::pass_moment_at(stream, record.block);
  if (stream.fork == MAIN_FORKNUM) run_events_at(stream.watched, record.block, &stream);
}

Buffer withhold(Stream& stream, Buffer buffer) {
  TraceRecord record = record_of(stream, Mark::cut);
  record.block = BufferGetBlockNumber(buffer);
  log_record(record);
  ReleaseBuffer(buffer);
  stream.ended_early = true;
  return InvalidBuffer;
}

// Gives the stream that was running before.
Stream* enter(Stream& stream) {
  Stream* const outer = running_stream;
  running_stream = &stream;
  stream.busy = true;
  return outer;
}

void leave(Stream& stream, Stream* outer) {
  stream.busy = false;
  running_stream = outer;
}

Buffer next_buffer(ReadStream* real, void** per_buffer_data) {
  Stream* stream = find_stream(real);
  if (stream == nullptr || stream->busy) return real_next_buffer(real, per_buffer_data);

  if (stream->ended_early) return InvalidBuffer;

  note_call_that_may_block(BlockingCall::page_read);
  void* data = nullptr;
  const Pace pace_at_call = is_paced(*stream) ? leave_consumer() : Pace{};
  Stream* const outer = enter(*stream);
  const Buffer buffer = stream->reader == Reader::real
                            ? mutants::next_buffer(*stream, &data, real_next_buffer)
                            : simulated::next_buffer(*stream, &data);
  leave(*stream, outer);

  if (buffer != InvalidBuffer) {
    --stream->pins;
    if (stream->must_end_early) return withhold(*stream, buffer);
    if (per_buffer_data != nullptr) *per_buffer_data = data;
    mutants::with_buffer(*stream, buffer);
  }
  if (stream->recording)
    record_next_buffer(*stream, buffer, data, pace_at_call, __builtin_return_address(0));
  if (is_paced(*stream)) stream->pace_at_last_block = enter_consumer();
  return buffer;
}

// A block that comes straight from the callback never enters the stream's queue. One that the
// stream had put back leaves it.
BlockNumber next_block(ReadStream* real, BufferAccessStrategy* strategy) {
  Stream* stream = find_stream(real);
  if (stream == nullptr || stream->busy) return real_next_block(real, strategy);
  stream->consumer_takes_block = true;
  stream->callback_was_asked = false;
  const BlockNumber block = real_next_block(real, strategy);
  stream->consumer_takes_block = false;
  if (stream->recording && !stream->callback_was_asked) {
    TraceRecord record = record_of(*stream, Mark::taken);
    record.block = block;
    log_record(record);
  }
  return block;
}

void drain(Stream& stream, Mark mark, void (*real_function)(ReadStream*)) {
  const int ios_before = list_length(stream.ios);
  Stream* const outer = enter(stream);
  stream.draining = true;
  mutants::drain(stream, mark, real_function);
  stream.draining = false;
  leave(stream, outer);
  if (stream.recording) {
    TraceRecord record = record_of(stream, mark);
    record.ios_before = static_cast<std::int16_t>(ios_before);
    log_record(record);
  }
}

void reset(ReadStream* real) {
  Stream* stream = find_stream(real);
  if (stream == nullptr || stream->busy) return real_reset(real);
  if (mutants::consumer_forgets_reset(*stream)) return;
  drain(*stream, Mark::reset, real_reset);
  if (stream->reader != Reader::real) simulated::reset(*stream);
}

void end(ReadStream* real) {
  Stream* stream = find_stream(real);
  if (stream == nullptr) return real_end(real);
  drain(*stream, Mark::end, real_end);
  if (stream->reader != Reader::real) simulated::end(*stream);
  close_stream(stream);
  mutants::after_end(*stream);
}

#if SERVER_HAS_SMGR_STREAMS
decltype(read_stream_begin_smgr_relation)* real_begin_smgr;

ReadStream* begin_smgr(int flags, BufferAccessStrategy strategy, SMgrRelation smgr,
                       char persistence, ForkNumber fork, ReadStreamBlockNumberCB callback,
                       void* callback_data, std::size_t per_buffer_bytes) {
  Stream& stream =
      describe_new_stream(flags, strategy, fork, callback, callback_data, per_buffer_bytes);
  stream.file = smgr->smgr_rlocator.locator;
  stream.persistence = persistence;
  stream.watched = fork == MAIN_FORKNUM ? watched_index(stream.file) : faults::no_relation;
  return record_begin(stream, __builtin_return_address(0),
                      real_begin_smgr(flags, strategy, smgr, persistence, fork, ask_callback,
                                      &stream, per_buffer_bytes));
}
#endif

#if SERVER_HAS_PAUSE
decltype(read_stream_pause)* real_pause;
decltype(read_stream_resume)* real_resume;

// From the callback, a pause is seen as the callback's end.
BlockNumber pause(ReadStream* real) {
  Stream* stream = find_stream(real);
  if (stream != nullptr && !stream->in_callback) {
    if (stream->reader != Reader::real) simulated::pause(*stream);
    if (stream->recording) log_record(record_of(*stream, Mark::pause));
  }
  return real_pause(real);
}

void resume(ReadStream* real) {
  real_resume(real);
  Stream* stream = find_stream(real);
  if (stream == nullptr) return;
  if (stream->reader != Reader::real) simulated::resume(*stream);
  if (stream->recording) log_record(record_of(*stream, Mark::resume));
}
#endif

const Installer stream_monitor_installer([] {
  real_begin = HOOK(read_stream_begin_relation, begin);
  real_next_buffer = HOOK(read_stream_next_buffer, next_buffer);
  real_next_block = HOOK(read_stream_next_block, next_block);
  real_reset = HOOK(read_stream_reset, reset);
  real_end = HOOK(read_stream_end, end);
#if SERVER_HAS_SMGR_STREAMS
  real_begin_smgr = HOOK(read_stream_begin_smgr_relation, begin_smgr);
#endif
#if SERVER_HAS_PAUSE
  real_pause = HOOK(read_stream_pause, pause);
  real_resume = HOOK(read_stream_resume, resume);
#endif
});

}  // namespace
}  // namespace streamcheck::probe
