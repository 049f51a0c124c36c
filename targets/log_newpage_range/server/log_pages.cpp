#include "framework/probe/server_api.h"

extern "C" {
#include "access/xloginsert.h"
}

// From the given block to the relation's end.
SQL_FUNCTION(streamcheck_log_pages) {
  Relation relation = relation_open(PG_GETARG_OID(0), RowExclusiveLock);
  const BlockNumber end = RelationGetNumberOfBlocks(relation);
  log_newpage_range(relation, MAIN_FORKNUM, std::min(PG_GETARG_UINT32(1), end), end, true);
  // Makes the commit flush the records.
  GetCurrentTransactionId();
  relation_close(relation, NoLock);
  PG_RETURN_VOID();
}
