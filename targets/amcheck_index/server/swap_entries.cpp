#include "framework/probe/server_api.h"

extern "C" {
#include "access/nbtree.h"
}

// Swaps the last two entries of a B-tree's leaf: the first with two, from this share of its blocks.
SQL_FUNCTION(streamcheck_swap_entries) {
  Relation index = relation_open(PG_GETARG_OID(0), AccessExclusiveLock);
  const BlockNumber blocks = RelationGetNumberOfBlocks(index) - 1;
  const BlockNumber first = blocks * PG_GETARG_UINT32(1) / 100;
  bool has_swapped = false;
  for (BlockNumber tried = 0; tried < blocks && !has_swapped; ++tried) {
    const Buffer buffer = ReadBuffer(index, 1 + (first + tried) % blocks);
    LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
    Page page = BufferGetPage(buffer);
    const OffsetNumber last = PageGetMaxOffsetNumber(page);
    has_swapped = P_ISLEAF(BTPageGetOpaque(page)) && last > P_FIRSTDATAKEY(BTPageGetOpaque(page));
    if (has_swapped) {
      std::swap(*PageGetItemId(page, last - 1), *PageGetItemId(page, last));
      MarkBufferDirty(buffer);
    }
    UnlockReleaseBuffer(buffer);
  }
  relation_close(index, NoLock);
  PG_RETURN_VOID();
}
