#include "framework/probe/server_api.h"

extern "C" {
#include "access/visibilitymap.h"
}

// Sets both of a block's bits in the visibility map, whatever the block holds.
SQL_FUNCTION(streamcheck_mark_all_frozen) {
  constexpr BlockNumber blocks_per_byte = BITS_PER_BYTE / BITS_PER_HEAPBLOCK;
  constexpr BlockNumber blocks_per_page =
      (BLCKSZ - MAXALIGN(SizeOfPageHeaderData)) * blocks_per_byte;
  const BlockNumber block = PG_GETARG_UINT32(1);
  Relation table = relation_open(PG_GETARG_OID(0), AccessExclusiveLock);
  Buffer map = InvalidBuffer;
  visibilitymap_pin(table, block, &map);
  LockBuffer(map, BUFFER_LOCK_EXCLUSIVE);
  PageGetContents(BufferGetPage(map))[block % blocks_per_page / blocks_per_byte] |=
      VISIBILITYMAP_VALID_BITS << (block % blocks_per_byte * BITS_PER_HEAPBLOCK);
  MarkBufferDirty(map);
  UnlockReleaseBuffer(map);
  relation_close(table, NoLock);
  PG_RETURN_VOID();
}
