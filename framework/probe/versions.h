// Every difference between PostgreSQL versions that in-server code has to know.
#pragma once

#include <dlfcn.h>

#include "framework/probe/server_api.h"

#define SERVER_HAS_AIO (PG_VERSION_NUM >= 180000)
#define SERVER_HAS_SMGR_STREAMS (PG_VERSION_NUM >= 180000)
#define SERVER_HAS_PAUSE (PG_VERSION_NUM >= 190000)
#define SERVER_HAS_STREAM_STATS (PG_VERSION_NUM >= 190000)

extern "C" {
#include "commands/vacuum.h"
#include "storage/proc.h"
#include "utils/guc.h"
#include "utils/wait_event.h"
#if SERVER_HAS_AIO
#include "storage/aio.h"
#endif
}

#ifndef READ_STREAM_USE_BATCHING
#define READ_STREAM_USE_BATCHING 0
#endif

#ifndef READ_BUFFERS_SYNCHRONOUSLY
#define READ_BUFFERS_SYNCHRONOUSLY 0
#endif

namespace streamcheck::probe {

inline bool is_buffer_pin(const ResourceOwnerDesc* kind) {
#if PG_VERSION_NUM >= 190000
  return kind == &buffer_resowner_desc;
#else
  return kind == &buffer_pin_resowner_desc;
#endif
}

inline uint64 buffer_state(BufferDesc* descriptor) {
#if PG_VERSION_NUM >= 190000
  return pg_atomic_read_u64(&descriptor->state);
#else
  return pg_atomic_read_u32(&descriptor->state);
#endif
}

inline bool is_permanent(Buffer buffer) {
  return !BufferIsLocal(buffer) &&
         (buffer_state(GetBufferDescriptor(buffer - 1)) & BM_PERMANENT) != 0;
}

inline void clear_usage_count(BufferDesc* descriptor) {
#if PG_VERSION_NUM >= 190000
  pg_atomic_fetch_and_u64(&descriptor->state, ~BUF_USAGECOUNT_MASK);
#else
  pg_atomic_fetch_and_u32(&descriptor->state, ~BUF_USAGECOUNT_MASK);
#endif
}

inline uint32 io_completion_wait_event() {
#if SERVER_HAS_AIO
  return WAIT_EVENT_AIO_IO_COMPLETION;
#else
  return 0;
#endif
}

inline bool is_an_io_worker() {
#if SERVER_HAS_AIO
  return AmIoWorkerProcess();
#else
  return false;
#endif
}

inline bool has_io_workers() {
#if SERVER_HAS_AIO
  return io_method == IOMETHOD_WORKER;
#else
  return false;
#endif
}

// Does the operation still claim the result of a read that was submitted for it?
inline bool awaits_io([[maybe_unused]] ReadBuffersOperation* operation) {
#if SERVER_HAS_AIO
  return pgaio_wref_valid(&operation->io_wref);
#else
  return false;
#endif
}

// The most blocks that a stream pins, before its strategy and the backend's allowance lower that.
inline int longest_look_ahead(int io_concurrency) {
#if PG_VERSION_NUM >= 180000
  return (io_concurrency + 1) * io_combine_limit;
#else
  return std::max(io_concurrency * 4, io_combine_limit);
#endif
}

// One backend's share of the shared pool.
inline int fair_share_of_pins() {
#if PG_VERSION_NUM >= 180000
  return static_cast<int>(GetPinLimit());
#else
  return NBuffers / (MaxBackends + NUM_AUXILIARY_PROCS);
#endif
}

// Gives -1 on 17, whose streams ask once, when they begin. The server's own answer is part of what
// is tested, so it counts only as far as the buffers that are pinned leave room.
inline int remaining_pin_allowance([[maybe_unused]] bool temporary, [[maybe_unused]] int pinned) {
#if PG_VERSION_NUM >= 180000
  const int64 answer = temporary ? GetAdditionalLocalPinLimit() : GetAdditionalPinLimit();
  const int64 room = int64{temporary ? GetLocalPinLimit() : GetPinLimit()} - pinned;
  return static_cast<int>(std::clamp<int64>(std::min(answer, room), 0, PG_INT16_MAX));
#else
  return -1;
#endif
}

inline void evict_shared_buffer(Buffer buffer) {
#if PG_VERSION_NUM >= 180000
  bool flushed = false;
  EvictUnpinnedBuffer(buffer, &flushed);
#else
  EvictUnpinnedBuffer(buffer);
#endif
}

// Before 19, a buffer that holds nothing counts as free only once it is on a list.
inline void mark_as_free([[maybe_unused]] BufferDesc* descriptor) {
#if PG_VERSION_NUM < 190000
  StrategyFreeBuffer(descriptor);
#endif
}

inline void wait_for_io_on([[maybe_unused]] BufferDesc* descriptor) {
#if SERVER_HAS_AIO
  PgAioWaitRef io;
  if (descriptor->buf_id < 0) {
    io = descriptor->io_wref;
  } else {
    // An I/O worker may be clearing the reference, which it does under the header lock.
    [[maybe_unused]] const auto state = LockBufHdr(descriptor);
    io = descriptor->io_wref;
#if PG_VERSION_NUM >= 190000
    UnlockBufHdr(descriptor);
#else
    UnlockBufHdr(descriptor, state);
#endif
  }
  if (pgaio_wref_valid(&io)) pgaio_wref_wait(&io);
#endif
}

inline TableScanDesc begin_table_scan(Relation relation, Snapshot snapshot, bool allow_strategy) {
  return table_beginscan_strat(relation, snapshot, 0, nullptr, allow_strategy, false);
}

inline ReadStream* begin_stream_on_smgr(int flags, BufferAccessStrategy strategy, Relation relation,
                                        ForkNumber fork, ReadStreamBlockNumberCB callback,
                                        void* state, std::size_t per_buffer_bytes) {
#if SERVER_HAS_SMGR_STREAMS
  return read_stream_begin_smgr_relation(flags, strategy, RelationGetSmgr(relation),
                                         relation->rd_rel->relpersistence, fork, callback, state,
                                         per_buffer_bytes);
#else
  return read_stream_begin_relation(flags, strategy, relation, fork, callback, state,
                                    per_buffer_bytes);
#endif
}

// Before 19, a callback pauses by ending the stream, and its consumer resets it once it is empty.
inline BlockNumber pause_stream([[maybe_unused]] ReadStream* stream) {
#if SERVER_HAS_PAUSE
  return read_stream_pause(stream);
#else
  return InvalidBlockNumber;
#endif
}

inline void resume_stream(ReadStream* stream) {
#if SERVER_HAS_PAUSE
  read_stream_resume(stream);
#else
  read_stream_reset(stream);
#endif
}

// A minor release has added the function, so no version number tells.
inline void clear_strategy_if_possible(ReadStream* stream) {
  if (void* clear = dlsym(RTLD_DEFAULT, "read_stream_clear_strategy"))
    reinterpret_cast<void (*)(ReadStream*)>(clear)(stream);
}

// As the server's own pgstattuple_approx() counts them.
inline int64 approximate_free_bytes(Page page) {
#if PG_VERSION_NUM >= 180000
  return PageGetExactFreeSpace(page);
#else
  return PageIsNew(page) ? BLCKSZ - SizeOfPageHeaderData : PageGetHeapFreeSpace(page);
#endif
}

}  // namespace streamcheck::probe
