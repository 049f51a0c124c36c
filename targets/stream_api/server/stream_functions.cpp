// The stream API as SQL functions. Streams and held pins live until the transaction ends.
#include <array>
#include <utility>

#include "framework/probe/driver_link.h"
#include "framework/probe/fixtures/buffer_pool.h"
#include "framework/probe/rows.h"
#include "framework/probe/versions.h"
#include "targets/stream_api/server/stream_statistics.h"

extern "C" {
#include "common/pg_prng.h"
#include "storage/proc.h"
#include "utils/array.h"
#include "utils/memutils.h"
}

namespace streamcheck::probe::stream_api {
namespace {

struct Consumed {
  Relation relation;
  BufferAccessStrategy strategy;
  ReadStream* stream;
  const int32* blocks;
  int block_count;
  int asked;
  int taken;
  int data_bytes;
  int pause_every;
  int pause_at;
  bool paused;
  bool paused_by_consumer;
  bool takes_block_number;
  bool resumes_early;
  bool pauses_by_ending;
  StreamStatistics statistics;
  // Since it began.
  int64 blocks_named;
  int64 buffers_taken;
  int64 stops;  // of the callback. The statistics may lack one buffer for each
};

std::array<Consumed, 4> streams;
List* held_buffers = NIL;
LocalTransactionId held_in = InvalidLocalTransactionId;

// Pins and memory must outlive the statement. An error restores both variables by itself.
template <typename Work>
Datum in_transaction_scope(Work work) {
  if (std::exchange(held_in, MyProc->vxid.lxid) != MyProc->vxid.lxid) held_buffers = NIL;
  ResourceOwner owner = std::exchange(CurrentResourceOwner, TopTransactionResourceOwner);
  MemoryContext context = MemoryContextSwitchTo(TopTransactionContext);
  work();
  MemoryContextSwitchTo(context);
  CurrentResourceOwner = owner;
  return 0;
}

unsigned char data_byte(int position, int offset) {
  return static_cast<unsigned char>(1 + (position + offset) % 251);
}

BlockNumber choose_block(ReadStream* stream, Consumed& consumed, void* per_buffer_data) {
  if (consumed.asked == consumed.block_count) return InvalidBlockNumber;
  if (consumed.takes_block_number) return consumed.blocks[consumed.asked++];
  if (consumed.pause_every > 0 && consumed.asked >= consumed.pause_at) {
    consumed.paused = true;
    return consumed.pauses_by_ending ? InvalidBlockNumber : pause_stream(stream);
  }
  for (int offset = 0; offset < consumed.data_bytes; ++offset) {
    static_cast<unsigned char*>(per_buffer_data)[offset] = data_byte(consumed.asked, offset);
  }
  return consumed.blocks[consumed.asked++];
}

BlockNumber next_block(ReadStream* stream, void* state, void* per_buffer_data) {
  Consumed& consumed = *static_cast<Consumed*>(state);
  const BlockNumber block = choose_block(stream, consumed, per_buffer_data);
  ++(block == InvalidBlockNumber ? consumed.stops : consumed.blocks_named);
  return block;
}

void set_blocks(Consumed& consumed, ArrayType* blocks) {
  consumed.blocks = reinterpret_cast<const int32*>(ARR_DATA_PTR(blocks));
  consumed.block_count = ArrayGetNItems(ARR_NDIM(blocks), ARR_DIMS(blocks));
  consumed.asked = consumed.taken = 0;
  consumed.pause_at = consumed.pause_every;
  consumed.paused = consumed.paused_by_consumer = false;
}

void resume(Consumed& consumed) {
  consumed.paused = false;
  consumed.pause_at = consumed.asked + consumed.pause_every;
  resume_stream(consumed.stream);
}

Buffer next_buffer(Consumed& consumed, void** data) {
  if (consumed.paused && consumed.resumes_early && SERVER_HAS_PAUSE) resume(consumed);
  Buffer buffer = read_stream_next_buffer(consumed.stream, data);
  if (buffer == InvalidBuffer && std::exchange(consumed.paused_by_consumer, false)) {
    resume_stream(consumed.stream);
    buffer = read_stream_next_buffer(consumed.stream, data);
  }
  if (buffer != InvalidBuffer || !consumed.paused) return buffer;
  resume(consumed);
  return read_stream_next_buffer(consumed.stream, data);
}

const char* describe(Consumed& consumed, Buffer buffer, const unsigned char* data) {
  const int position = consumed.taken++;
  for (int offset = 0; offset < consumed.data_bytes; ++offset) {
    if (data[offset] != data_byte(position, offset)) return "wrong per-buffer data";
  }
  int32 first_id = 0;
  LockBuffer(buffer, BUFFER_LOCK_SHARE);
  Page page = BufferGetPage(buffer);
  if (PageGetMaxOffsetNumber(page) >= FirstOffsetNumber) {
    auto* tuple = reinterpret_cast<HeapTupleHeader>(
        PageGetItem(page, PageGetItemId(page, FirstOffsetNumber)));
    std::memcpy(&first_id, reinterpret_cast<char*>(tuple) + tuple->t_hoff, sizeof first_id);
  }
  LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
  return psprintf("block %u with row %d", BufferGetBlockNumber(buffer), first_id);
}

BufferAccessStrategy strategy_named(std::string_view name, int ring_blocks) {
  if (name == "none") return nullptr;
  const BufferAccessStrategyType type = name == "bulk-read" ? BAS_BULKREAD
                                        : name == "vacuum"  ? BAS_VACUUM
                                                            : BAS_BULKWRITE;
  return ring_blocks == 0 ? GetAccessStrategy(type)
                          : GetAccessStrategyWithSize(type, ring_blocks * (BLCKSZ / 1024));
}

// The caller gets the pin.
const char* take_one(Consumed& consumed, Buffer& buffer) {
  CHECK_FOR_INTERRUPTS();
  void* data = nullptr;
  buffer = next_buffer(consumed, &data);
  consumed.buffers_taken += buffer != InvalidBuffer ? 1 : 0;
  return buffer == InvalidBuffer ? "InvalidBuffer"
                                 : describe(consumed, buffer, static_cast<unsigned char*>(data));
}

// One round of the first two streams. The one that is behind is the likelier to go next.
List* walk_in_step(int length, pg_prng_state& random, List* answers) {
  std::array<int, 2> taken{};
  while (taken[0] < length || taken[1] < length) {
    const auto draw = static_cast<int>(pg_prng_uint64_range(&random, 0, 9));
    const int next = taken[0] == length   ? 1
                     : taken[1] == length ? 0
                                          : static_cast<int>(draw < 5 + taken[0] - taken[1]);
    Buffer buffer = InvalidBuffer;
    const char* answer = take_one(streams[next], buffer);
    answers = lappend(answers, psprintf("%d: %s", ++taken[next], answer));
    if (buffer != InvalidBuffer) ReleaseBuffer(buffer);
  }
  return answers;
}

Size bytes_in_use() {
  MemoryContextCounters counters;
  MemoryContextMemConsumed(TopTransactionContext, &counters);
  return counters.totalspace - counters.freespace;
}

Consumed& stream_of(FunctionCallInfo fcinfo) {
  return streams[PG_GETARG_UINT32(0) % streams.size()];
}

}  // namespace
}  // namespace streamcheck::probe::stream_api

using namespace streamcheck::probe::stream_api;

SQL_FUNCTION(streamcheck_stream_begin) {
  return in_transaction_scope([&] {
    Consumed& consumed = stream_of(fcinfo) = {};
    const int flags = (PG_GETARG_BOOL(3) ? READ_STREAM_MAINTENANCE : 0) |
                      (PG_GETARG_BOOL(4) ? READ_STREAM_SEQUENTIAL : 0) |
                      (PG_GETARG_BOOL(5) ? READ_STREAM_FULL : 0) |
                      (PG_GETARG_BOOL(6) ? READ_STREAM_USE_BATCHING : 0);
    consumed.relation = relation_open(PG_GETARG_OID(1), AccessShareLock);
    consumed.data_bytes = PG_GETARG_INT32(7);
    consumed.strategy = strategy_named(text_to_cstring(PG_GETARG_TEXT_PP(8)), PG_GETARG_INT32(9));
    consumed.pause_every = PG_GETARG_INT32(11);
    consumed.pauses_by_ending = PG_GETARG_BOOL(14);
    consumed.resumes_early = PG_GETARG_BOOL(12) && !consumed.pauses_by_ending;
    set_blocks(consumed, PG_GETARG_ARRAYTYPE_P_COPY(2));
    // The reference reader has no way to read a temporary relation without its Relation.
    const bool on_smgr = PG_GETARG_BOOL(10) && !RelationUsesLocalBuffers(consumed.relation);
    consumed.stream = (on_smgr ? begin_stream_on_smgr : read_stream_begin_relation)(
        flags, consumed.strategy, consumed.relation, MAIN_FORKNUM, next_block, &consumed,
        consumed.data_bytes);
    consumed.statistics.collect_from(consumed.stream, !PG_GETARG_BOOL(13));
  });
}

SQL_FUNCTION(streamcheck_stream_next) {
  const Rows rows(fcinfo);
  List* answers = NIL;
  in_transaction_scope([&] {
    for (int left = PG_GETARG_INT32(1); left > 0; --left) {
      Buffer buffer = InvalidBuffer;
      answers = lappend(answers, const_cast<char*>(take_one(stream_of(fcinfo), buffer)));
      if (buffer == InvalidBuffer) continue;
      if (PG_GETARG_BOOL(2)) {
        held_buffers = lappend_int(held_buffers, buffer);
      } else {
        ReleaseBuffer(buffer);
      }
    }
  });
  for (int index = 0; index < list_length(answers); ++index) {
    rows.add_text(static_cast<char*>(list_nth(answers, index)));
  }
  return 0;
}

// Gives each answer with its position in its round. Some rounds but the last stop early.
SQL_FUNCTION(streamcheck_streams_in_step) {
  const Rows rows(fcinfo);
  List* answers = NIL;
  pg_prng_state random{};
  pg_prng_seed(&random, PG_GETARG_INT32(3));
  const auto up_to = [&](int most) {
    return static_cast<int>(pg_prng_uint64_range(&random, 1, most));
  };
  in_transaction_scope([&] {
    ArrayType* blocks = PG_GETARG_ARRAYTYPE_P_COPY(0);
    for (int left = PG_GETARG_INT32(1); left > 0; --left) {
      for (const int stream : {0, 1}) {
        read_stream_reset(streams[stream].stream);
        set_blocks(streams[stream], blocks);
      }
      const int length = streams[0].block_count;
      const int cold_blocks = up_to(length);
      streamcheck::probe::evict_some(streams[0].relation->rd_locator.relNumber,
                                     std::min(streams[0].blocks[0], streams[0].blocks[length - 1]),
                                     cold_blocks, PG_GETARG_INT32(2), up_to(PG_INT32_MAX));
      const bool stops_early = left > 1 && up_to(4) == 1;
      answers = walk_in_step(stops_early ? up_to(length) : length + 1, random, answers);
    }
  });
  for (int index = 0; index < list_length(answers); ++index)
    rows.add_text(static_cast<char*>(list_nth(answers, index)));
  return 0;
}

SQL_FUNCTION(streamcheck_stream_next_block) {
  Consumed& consumed = stream_of(fcinfo);
  BufferAccessStrategy strategy = nullptr;
  consumed.takes_block_number = true;
  const BlockNumber block = read_stream_next_block(consumed.stream, &strategy);
  consumed.takes_block_number = false;
  consumed.taken = consumed.asked;
  PG_RETURN_INT64(block);
}

SQL_FUNCTION(streamcheck_stream_pause) {
  Consumed& consumed = stream_of(fcinfo);
  // The fast path asserts that it is not paused, and a second pause forgets how far to look ahead.
  const bool may_be_in_fast_path = consumed.data_bytes == 0 && consumed.taken > 0;
  if (SERVER_HAS_PAUSE && !may_be_in_fast_path && !consumed.paused &&
      !consumed.paused_by_consumer) {
    pause_stream(consumed.stream);
    consumed.paused_by_consumer = true;
  }
  PG_RETURN_VOID();
}

SQL_FUNCTION(streamcheck_stream_release) {
  return in_transaction_scope([] {
    for (; held_buffers != NIL; held_buffers = list_delete_last(held_buffers)) {
      ReleaseBuffer(llast_int(held_buffers));
    }
  });
}

SQL_FUNCTION(streamcheck_stream_reset) {
  return in_transaction_scope([&] {
    // In the order of a heap scan that turns round, which a callback during the reset would derail.
    set_blocks(stream_of(fcinfo), PG_GETARG_ARRAYTYPE_P_COPY(1));
    read_stream_reset(stream_of(fcinfo).stream);
    // At any other time, look-ahead would decide which blocks still get the ring.
    if (PG_GETARG_BOOL(2)) streamcheck::probe::clear_strategy_if_possible(stream_of(fcinfo).stream);
  });
}

// Gives a row if the stream's statistics are wrong, or its memory stays.
SQL_FUNCTION(streamcheck_stream_end) {
  const Rows rows(fcinfo);
  Consumed& consumed = stream_of(fcinfo);
  // It lives as long as the transaction.
  const streamcheck::probe::Stream& watched = *streamcheck::probe::find_stream(consumed.stream);
  // Waiting for a read may allocate.
  const bool is_idle = watched.pins == 0;
  bool keeps_memory = false;
  in_transaction_scope([&] {
    const Size bytes_before = bytes_in_use();
    read_stream_end(consumed.stream);
    keeps_memory = is_idle && bytes_in_use() >= bytes_before;
    FreeAccessStrategy(consumed.strategy);
    relation_close(consumed.relation, NoLock);
  });
  if (watched.reader != streamcheck::Reader::real || !watched.recording) return 0;
  if (keeps_memory) rows.add_text("read_stream_end() freed no memory");
  if (const char* wrong = consumed.statistics.contradiction(
          watched, std::max<int64>(0, consumed.buffers_taken - consumed.stops),
          consumed.blocks_named))
    rows.add_text(psprintf("the statistics have %s", wrong));
  return 0;
}
