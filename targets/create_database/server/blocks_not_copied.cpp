#include "framework/probe/rows.h"

namespace {

// Without the LSN and the checksum, which the copy has of its own.
bool read_content(const RelFileLocator& file, ForkNumber fork, BlockNumber block, bool permanent,
                  bool after_a_crash, PGAlignedBlock& page) {
  SMgrRelation storage = smgropen(file, INVALID_PROC_NUMBER);
  if (!smgrexists(storage, fork) || block >= smgrnblocks(storage, fork)) return false;
  const Buffer buffer =
      ReadBufferWithoutRelcache(file, fork, block, RBM_NORMAL, nullptr, permanent);
  LockBuffer(buffer, BUFFER_LOCK_SHARE);
  std::memcpy(page.data, BufferGetPage(buffer), BLCKSZ);
  UnlockReleaseBuffer(buffer);
  std::memset(page.data, 0, offsetof(PageHeaderData, pd_flags));
  // WAL may leave out what lies between these two, which in a map is all of its content.
  const auto* header = reinterpret_cast<const PageHeaderData*>(page.data);
  if (after_a_crash && header->pd_lower < header->pd_upper && header->pd_upper <= BLCKSZ)
    std::memset(page.data + header->pd_lower, 0, header->pd_upper - header->pd_lower);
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
  const bool after_a_crash = PG_GETARG_BOOL(2);
  const bool permanent = RelationIsPermanent(relation);
  for (const ForkNumber fork : {MAIN_FORKNUM, FSM_FORKNUM, VISIBILITYMAP_FORKNUM, INIT_FORKNUM}) {
    PGAlignedBlock original;
    PGAlignedBlock copied;
    for (BlockNumber block = 0;
         read_content(relation->rd_locator, fork, block, permanent, after_a_crash, original);
         ++block) {
      if (read_content(copy, fork, block, permanent, after_a_crash, copied) &&
          std::memcmp(original.data, copied.data, BLCKSZ) == 0)
        continue;
      rows.add_text(psprintf("%s %u", forkNames[fork], block));
    }
  }
  relation_close(relation, AccessShareLock);
  return 0;
}
