#include "framework/probe/simulate/stream_mutants.h"

#include "framework/probe/fixtures/buffer_pool.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/direct_reads.h"
#include "framework/probe/watch/strategies.h"

extern "C" {
#include "executor/instrument.h"
#include "tcop/pquery.h"
}

namespace streamcheck::probe::mutants {
namespace {

// A new strategy's limit is combined with the backend's, and the floor of one pin is forgotten.
bool pin_limit_fell_to_zero(const Stream& stream) {
  BufferAccessStrategy strategy = current_strategy(stream);
  return strategy != stream.given_strategy &&
         std::min(GetAccessStrategyPinLimit(strategy), fair_share_of_pins()) == 0;
}

Buffer next_buffer_swallowing_eio(Stream& stream, void** per_buffer_data,
                                  decltype(read_stream_next_buffer)* real) {
  MemoryContext context = CurrentMemoryContext;
  volatile Buffer buffer = InvalidBuffer;
  PG_TRY();
  { buffer = real(stream.real, per_buffer_data); }
  PG_CATCH();
  {
    if (geterrcode() != ERRCODE_IO_ERROR) PG_RE_THROW();
    MemoryContextSwitchTo(context);
    FlushErrorState();
    stream.given_up = true;
  }
  PG_END_TRY();
  return buffer;
}

void read_one_block_too_many(const Stream& stream) {
  const BlockNumber block = stream.highest_asked + 1;
  if (block >= RelationGetNumberOfBlocks(stream.relation)) return;
  ReleaseBuffer(read_unobserved(stream.relation, stream.fork, block, stream.given_strategy));
}

// A failed read gives pages of zeroes if another backend waits for it, or if it has failed before.
bool hides_failure(RelFileNumber file, BlockNumber first, BlockNumber count, unsigned own_pins,
                   bool is_an_error) {
  const bool if_awaited = mutant("failure-lost-when-awaited");
  // A read at the end of a file is tried twice by the server itself.
  if (!if_awaited && !(is_an_error && mutant("second-failure-lost"))) return false;
  const auto for_each_buffer = [&](auto visit) {
    for_each_buffer_of(file, [&](BufferDesc* descriptor) {
      if (descriptor->buf_id >= 0 && descriptor->tag.blockNum - first < count &&
          (buffer_state(descriptor) & BM_VALID) == 0)
        visit(descriptor);
    });
  };
  bool is_hidden = false;
  for_each_buffer([&](BufferDesc* descriptor) {
    const auto state = buffer_state(descriptor);
    is_hidden |= if_awaited ? BUF_STATE_GET_REFCOUNT(state) > own_pins : (state & BM_IO_ERROR) != 0;
  });
  if (!is_hidden) return false;
  for_each_buffer([](BufferDesc* descriptor) {
    std::memset(BufferGetBlock(BufferDescriptorGetBuffer(descriptor)), 0, BLCKSZ);
  });
  return true;
}

// The buffer manager takes a short or a failed read for a whole one.
#if SERVER_HAS_AIO
extern "C" [[gnu::visibility("default")]] void pgaio_io_process_completion(PgAioHandle* io,
                                                                           int result);
decltype(pgaio_io_process_completion)* real_completion;

void complete(PgAioHandle* io, int result) {
  if (mode().mutant[0] == '\0') return real_completion(io, result);
  const auto& read = pgaio_io_get_target_data(io)->smgr;
  // Its owner and the I/O have a pin each.
  if (result > 0
          ? mutant("short-read-counted-whole")
          : hides_failure(read.rlocator.relNumber, read.blockNum, read.nblocks, 2, result < 0))
    result = static_cast<int>(read.nblocks * BLCKSZ);
  real_completion(io, result);
}

const Installer stream_mutants_installer([] {
  real_completion = HOOK(pgaio_io_process_completion, complete);
});
#else
decltype(FileReadV)* real_read;

ssize_t read_file(File file, const iovec* vectors, int count, off_t offset, uint32 wait_event) {
  const ssize_t result = real_read(file, vectors, count, offset, wait_event);
  ssize_t requested = 0;
  for (int index = 0; index < count; ++index) requested += vectors[index].iov_len;
  const bool is_hidden = result > 0 ? result % BLCKSZ == 0 && mutant("short-read-counted-whole")
                                    : hides_failure(plan->file_numbers[0], offset / BLCKSZ,
                                                    requested / BLCKSZ, 1, result < 0);
  return is_hidden ? requested : result;
}

const Installer stream_mutants_installer([] { real_read = HOOK(FileReadV, read_file); });
#endif

}  // namespace

BufferAccessStrategy strategy_at_begin(Stream& stream) {
  if (is_active_on(stream, "size-measured-once")) {
    stream.blocks_at_begin = RelationGetNumberOfBlocks(stream.relation);
  }
  const bool withheld = is_active_on(stream, "strategy-dropped") ||
                        is_active_on(stream, "strategy-pin-limit-ignored");
  return withheld ? nullptr : stream.given_strategy;
}

void before_read_is_seen(const Stream& stream, ReadBuffersOperation& operation) {
  if (is_active_on(stream, "strategy-pin-limit-ignored"))
    operation.strategy = stream.given_strategy;
#if SERVER_HAS_AIO
  if (is_active_on(stream, "buffers-not-permanent"))
    operation.persistence = RELPERSISTENCE_UNLOGGED;
#else
  if (is_active_on(stream, "buffers-not-permanent"))
    operation.smgr_persistence = RELPERSISTENCE_UNLOGGED;
#endif
}

void shorten_read(const Stream& stream, int& blocks) {
  if (is_active_on(stream, "reads-not-combined")) blocks = 1;
}

bool skips_wait(const Stream& stream, [[maybe_unused]] ReadBuffersOperation& operation) {
  if (!stream.draining) return false;
  const bool gives_up_its_claim = is_active_on(stream, abandon_reads_fix);
  if (!gives_up_its_claim && !is_active_on(stream, "reset-forgets-its-reads")) return false;
#if SERVER_HAS_AIO
  // A stock server cannot detach a read from its operation, so the read is let finish unseen.
  if (awaits_io(&operation)) pgaio_wref_wait(&operation.io_wref);
  if (gives_up_its_claim) pgaio_wref_clear(&operation.io_wref);
#endif
  return true;
}

BlockNumber block_from_callback(Stream& stream, BlockNumber block) {
  if (block == InvalidBlockNumber) return block;
  stream.highest_asked = std::max(stream.highest_asked, block);
  const bool hidden = is_active_on(stream, "size-measured-once") && block >= stream.blocks_at_begin;
  return hidden ? InvalidBlockNumber : block;
}

Buffer next_buffer(Stream& stream, void** per_buffer_data,
                   decltype(read_stream_next_buffer)* real) {
  if (mode().mutant[0] == '\0') return real(stream.real, per_buffer_data);
  if (stream.given_up) return InvalidBuffer;
  if (is_active_on(stream, "pin-limit-falls-to-zero") && pin_limit_fell_to_zero(stream)) {
    return InvalidBuffer;
  }
  if (is_active_on(stream, "eio-ends-stream")) {
    return next_buffer_swallowing_eio(stream, per_buffer_data, real);
  }
  const BufferUsage usage_before = pgBufferUsage;
  const Buffer buffer = real(stream.real, per_buffer_data);
  if (is_active_on(stream, "reads-not-counted")) pgBufferUsage = usage_before;
  if (buffer != InvalidBuffer && std::exchange(stream.met_another_actor, false)) {
    if (is_active_on(stream, "pin-kept-after-meeting-a-read")) IncrBufferRefCount(buffer);
    if (is_active_on(stream, "block-lost-after-meeting-a-read")) {
      ReleaseBuffer(buffer);
      return real(stream.real, per_buffer_data);
    }
  }
  if (is_active_on(stream, "move-passes-a-block") && buffer != InvalidBuffer &&
      ActivePortal != nullptr && ActivePortal->queryDesc != nullptr &&
      ActivePortal->queryDesc->dest->mydest == DestNone) {
    ReleaseBuffer(buffer);
    return real(stream.real, per_buffer_data);
  }
  if (is_active_on(stream, "per-buffer-data-clobbered") && buffer != InvalidBuffer &&
      stream.ios != NIL && stream.per_buffer_bytes > 0) {
    std::memset(*per_buffer_data, 0, stream.per_buffer_bytes);
  }
  return buffer;
}

bool consumer_forgets_reset(const Stream& stream) {
  return is_active_on(stream, "tid-range-not-reset") && stream.scan != nullptr &&
         stream.scan->rs_numblocks != InvalidBlockNumber &&
         BlockNumberIsValid(stream.scan->rs_cblock) &&
         stream.scan->rs_prefetch_block == stream.scan->rs_cblock;
}

void drain(Stream& stream, Mark reset_or_end, void (*real)(ReadStream*)) {
  if (stream.given_up) return;
  if (reset_or_end == Mark::reset && stream.ios != NIL) {
    if (is_active_on(stream, "reset-skipped-during-io")) return;
    if (is_active_on(stream, "reset-crashes-during-io")) abort();
    while (is_active_on(stream, "reset-hangs-during-io"))
      WaitLatch(MyLatch, WL_EXIT_ON_PM_DEATH, 0, PG_WAIT_EXTENSION);
    while (is_active_on(stream, "reset-spins-during-io")) continue;
  }
  if (reset_or_end == Mark::end && is_active_on(stream, "reads-past-the-callback")) {
    Stream* const self = running_stream;
    running_stream = nullptr;
    read_one_block_too_many(stream);
    running_stream = self;
  }
  real(stream.real);
}

}  // namespace streamcheck::probe::mutants
