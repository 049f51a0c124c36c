#include "framework/probe/driver_link.h"
#include "framework/probe/rows.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "access/xlog.h"
#include "access/xloginsert.h"
#include "access/xlogreader.h"
#include "access/xlogutils.h"
#include "catalog/pg_control.h"
#include "utils/pg_lsn.h"
}

namespace streamcheck::probe {
namespace {

// Whether setting a hint bit logs the page depends on when it was last written.
bool is_hint_image(XLogReaderState* reader) {
  return XLogRecGetRmid(reader) == RM_XLOG_ID &&
         (XLogRecGetInfo(reader) & ~XLR_INFO_MASK) == XLOG_FPI_FOR_HINT;
}

void add_watched_blocks(XLogReaderState* reader, const Rows& rows) {
  for (int reference = 0; reference <= XLogRecMaxBlockId(reader); ++reference) {
    if (!XLogRecHasBlockRef(reader, reference)) continue;
    const DecodedBkpBlock* block = XLogRecGetBlock(reader, reference);
    const std::int8_t index = watched_index(block->rlocator);
    if (index == faults::no_relation) continue;
    rows.add_text(psprintf("%s %s %u", control->relations[index].name.data(),
                           forkNames[block->forknum], block->blkno));
  }
}

}  // namespace
}  // namespace streamcheck::probe

// A row of "RELATION FORK BLOCK" for each reference to a watched block in WAL since the argument.
SQL_FUNCTION(streamcheck_wal_blocks) {
  using namespace streamcheck::probe;
  const Rows rows(fcinfo);
  // The insert position may lie just past a page header, where no flush can reach. A record of our
  // own has an end that one can.
  XLogBeginInsert();
  char filler = 0;
  XLogRegisterData(&filler, sizeof filler);
  const XLogRecPtr end = XLogInsert(RM_XLOG_ID, XLOG_NOOP);
  XLogFlush(end);

  XLogReaderRoutine routine{read_local_xlog_page, wal_segment_open, wal_segment_close};
  XLogReaderState* reader = XLogReaderAllocate(wal_segment_size, nullptr, &routine, nullptr);
  XLogBeginRead(reader, PG_GETARG_LSN(0));
  do {
    char* problem = nullptr;
    if (XLogReadRecord(reader, &problem) == nullptr) {
      elog(ERROR, "could not read WAL: %s", problem != nullptr ? problem : "it ends early");
    }
    if (!is_hint_image(reader)) add_watched_blocks(reader, rows);
  } while (reader->EndRecPtr < end);
  XLogReaderFree(reader);
  return 0;
}
