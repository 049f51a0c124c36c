// What the actors that every target has do in the server.

#include "framework/probe/bundled/block_range.h"
#include "framework/probe/driver_link.h"
#include "framework/probe/fixtures/buffer_pool.h"
#include "framework/probe/rows.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "utils/inval.h"
}

namespace streamcheck::probe {
namespace {

// Gives null if the operation has not made it yet, or it has no storage.
Relation open_for_actor(FunctionCallInfo fcinfo) {
  const int index = PG_GETARG_INT32(0);
  if (index < 0 || index >= control->relation_count || plan->file_numbers[index] == 0)
    return nullptr;
  return open_watched(index);
}

bool holds_block(Buffer buffer, BlockNumber block) {
  return BufferIsValid(buffer) && BufferGetBlockNumber(buffer) == block &&
         (BufferIsLocal(buffer) || (buffer_state(GetBufferDescriptor(buffer - 1)) & BM_VALID) != 0);
}

}  // namespace
}  // namespace streamcheck::probe

using namespace streamcheck::probe;

// Gives a row for each block that does not arrive as a valid page.
SQL_FUNCTION(streamcheck_read_blocks) {
  const Rows rows(fcinfo);
  Relation relation = open_for_actor(fcinfo);
  if (relation == nullptr) return 0;
  const BlockNumber first = PG_GETARG_UINT32(1);
  const BlockNumber end =
      std::min(first + PG_GETARG_UINT32(2), RelationGetNumberOfBlocks(relation));
  BlockRange unnamed{first, end};
  ReadStream* stream =
      PG_GETARG_BOOL(3) ? read_stream_begin_relation(READ_STREAM_FULL, nullptr, relation,
                                                     MAIN_FORKNUM, next_block_in_range, &unnamed, 0)
                        : nullptr;
  for (BlockNumber block = first; block < end; ++block) {
    CHECK_FOR_INTERRUPTS();
    const Buffer buffer =
        stream != nullptr ? read_stream_next_buffer(stream, nullptr) : ReadBuffer(relation, block);
    if (!holds_block(buffer, block)) rows.add_text(psprintf("no valid page for block %u", block));
    if (BufferIsValid(buffer)) ReleaseBuffer(buffer);
  }
  if (stream != nullptr) read_stream_end(stream);
  relation_close(relation, AccessShareLock);
  return 0;
}

SQL_FUNCTION(streamcheck_evict_watched) {
  if (Relation relation = open_for_actor(fcinfo)) {
    evict_unpinned(relation->rd_locator.relNumber);
    relation_close(relation, AccessShareLock);
  }
  PG_RETURN_VOID();
}

// The others rebuild their cache entry and close their files at their next chance.
SQL_FUNCTION(streamcheck_invalidate_watched) {
  if (Relation relation = open_for_actor(fcinfo)) {
    CacheInvalidateRelcache(relation);
    CacheInvalidateSmgr(RelationGetSmgr(relation)->smgr_rlocator);
    relation_close(relation, AccessShareLock);
  }
  PG_RETURN_VOID();
}
