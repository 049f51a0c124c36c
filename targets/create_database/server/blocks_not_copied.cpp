#include "framework/probe/rows.h"

namespace {

// Without the LSN and the checksum, which the copy has of its own.
bool read_content(const RelFileLocator& file, ForkNumber fork, BlockNumber block, bool permanent,
                  PGAlignedBlock& page) {
  SMgrRelation storage = smgropen(file, INVALID_PROC_NUMBER);
  if (!smgrexists(storage, fork) || block >= smgrnblocks(storage, fork)) return false;
  const Buffer buffer =
      ReadBufferWithoutRelcache(file, fork, block, RBM_NORMAL, nullptr, permanent);
  LockBuffer(buffer, BUFFER_LOCK_SHARE);
  std::memcpy(page.data, BufferGetPage(buffer), BLCKSZ);
  UnlockReleaseBuffer(buffer);
  std::memset(page.data, 0, offsetof(PageHeaderData, pd_flags));
  return true;
}

}  // namespace

// A row of "FORK BLOCK" for each block that the relation's file in the other database lacks or
// has changed.
SQL_FUNCTION(streamcheck_blocks_not_copied) {
  const streamcheck::probe::Rows rows(fcinfo);
  Relation relation = relation_open(PG_GETARG_OID(0), AccessShareLock);
  RelFileLocator copy = relation->rd_locator;
  copy.dbOid = PG_GETARG_OID(1);
  const bool permanent = RelationIsPermanent(relation);
  for (const ForkNumber fork : {MAIN_FORKNUM, FSM_FORKNUM, VISIBILITYMAP_FORKNUM, INIT_FORKNUM}) {
    PGAlignedBlock original;
    PGAlignedBlock copied;
    for (BlockNumber block = 0;
         read_content(relation->rd_locator, fork, block, permanent, original); ++block) {
      if (read_content(copy, fork, block, permanent, copied) &&
          std::memcmp(original.data, copied.data, BLCKSZ) == 0)
        continue;
      rows.add_text(psprintf("%s %u", forkNames[fork], block));
    }
  }
  relation_close(relation, AccessShareLock);
  return 0;
}
