// What fixtures and expectations need and SQL cannot do.

#include <fcntl.h>
#include <unistd.h>

#include "framework/probe/rows.h"

extern "C" {
#include "access/genam.h"
#include "access/table.h"
#include "catalog/index.h"
}

using namespace streamcheck::probe;

// Adds pages that were never written, as a crash in the middle of an extension leaves them.
SQL_FUNCTION(streamcheck_add_new_pages) {
  Relation relation = relation_open(PG_GETARG_OID(0), AccessExclusiveLock);
  BufferManagerRelation target{};
  target.rel = relation;
  for (int added = 0; added < PG_GETARG_INT32(1); ++added) {
    ReleaseBuffer(ExtendBufferedRel(target, MAIN_FORKNUM, nullptr, 0));
  }
  relation_close(relation, NoLock);
  PG_RETURN_VOID();
}

// Makes an empty table a sparse file of this many blocks, so that rows land near a segment's end.
SQL_FUNCTION(streamcheck_add_hole) {
  const int64 blocks = PG_GETARG_INT32(1);
  if (blocks > RELSEG_SIZE) {
    ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("segments are too small")));
  }
  const char* path =
      TextDatumGetCString(DirectFunctionCall1(pg_relation_filepath, PG_GETARG_DATUM(0)));
  if (truncate(path, blocks * BLCKSZ) != 0) elog(ERROR, "could not extend \"%s\": %m", path);
  PG_RETURN_VOID();
}

// The heap address in every entry of an index, found as CREATE INDEX CONCURRENTLY finds them.
SQL_FUNCTION(streamcheck_index_entries) {
  Rows rows(fcinfo);
  Relation heap = table_open(IndexGetRelation(PG_GETARG_OID(0), false), ShareUpdateExclusiveLock);
  Relation index = index_open(PG_GETARG_OID(0), RowExclusiveLock);
  IndexVacuumInfo vacuum{};
  vacuum.index = index;
  vacuum.heaprel = heap;
  vacuum.estimated_count = true;
  vacuum.message_level = DEBUG2;
  const auto keep = [](ItemPointer address, void* result) {
    static_cast<Rows*>(result)->add(PointerGetDatum(address));
    return false;
  };
  index_bulk_delete(&vacuum, nullptr, keep, &rows);
  index_close(index, NoLock);
  table_close(heap, NoLock);
  return 0;
}
