// pgstattuple_approx() on a stream. The callback skips all-visible blocks and accounts for them,
// and the loop measures the rest.
#include "framework/probe/bundled/block_range.h"
#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/rows.h"
#include "framework/probe/versions.h"

extern "C" {
#include "access/visibilitymap.h"
#include "commands/vacuum.h"
#include "storage/freespace.h"
#include "storage/procarray.h"
}

namespace streamcheck::probe::pgstattuple_approx {
namespace {

struct Survey {
  Relation table;
  BlockRange unseen;
  Buffer map_buffer;
  BlockNumber skipped;
  BlockNumber scanned;
  int64 live_rows;
  int64 live_bytes;
  int64 dead_rows;
  int64 dead_bytes;
  int64 free_bytes;
};

BlockNumber next_block_to_scan(ReadStream* /*stream*/, void* state, void* /*per_buffer*/) {
  Survey& survey = *static_cast<Survey*>(state);
  while (survey.unseen.next < survey.unseen.end) {
    if (!mutant("pgstattuple-approx-ignores-interrupts")) CHECK_FOR_INTERRUPTS();
    const BlockNumber block = survey.unseen.next++;
    if (!VM_ALL_VISIBLE(survey.table, block, &survey.map_buffer)) return block;

    const auto free_bytes = static_cast<int64>(GetRecordedFreeSpace(survey.table, block));
    survey.free_bytes += free_bytes;
    survey.live_bytes += BLCKSZ - free_bytes;
    ++survey.skipped;
  }
  return InvalidBlockNumber;
}

void measure_page(Survey& survey, Buffer buffer, TransactionId horizon) {
  Page page = BufferGetPage(buffer);
  survey.free_bytes += approximate_free_bytes(page);
  for (OffsetNumber offset = FirstOffsetNumber; offset <= PageGetMaxOffsetNumber(page); ++offset) {
    ItemId item = PageGetItemId(page, offset);
    if (!ItemIdIsNormal(item)) continue;
    HeapTupleData row{};
    row.t_len = ItemIdGetLength(item);
    row.t_tableOid = RelationGetRelid(survey.table);
    row.t_data = reinterpret_cast<HeapTupleHeader>(PageGetItem(page, item));
    ItemPointerSet(&row.t_self, BufferGetBlockNumber(buffer), offset);

    // A transaction in progress is expected to abort.
    const HTSV_Result status = HeapTupleSatisfiesVacuum(&row, horizon, buffer);
    const bool is_live = status == HEAPTUPLE_LIVE || status == HEAPTUPLE_DELETE_IN_PROGRESS;
    ++(is_live ? survey.live_rows : survey.dead_rows);
    (is_live ? survey.live_bytes : survey.dead_bytes) += row.t_len;
  }
}

void scan(Survey& survey) {
  const TransactionId horizon = GetOldestNonRemovableTransactionId(survey.table);
  survey.unseen = {0, RelationGetNumberOfBlocks(survey.table)};
  // No batching: the callback reads the two maps, and so may wait for I/O itself.
  ReadStream* stream =
      read_stream_begin_relation(READ_STREAM_FULL, GetAccessStrategy(BAS_BULKREAD), survey.table,
                                 MAIN_FORKNUM, next_block_to_scan, &survey, 0);
  for (Buffer buffer; BufferIsValid(buffer = read_stream_next_buffer(stream, nullptr));) {
    LockBuffer(buffer, BUFFER_LOCK_SHARE);
    const bool is_skipped =
        mutant("pgstattuple-approx-skips-busy-pages") && !BufferIsLocal(buffer) &&
        BUF_STATE_GET_REFCOUNT(buffer_state(GetBufferDescriptor(buffer - 1))) > 1;
    if (!is_skipped) measure_page(survey, buffer, horizon);
    UnlockReleaseBuffer(buffer);
    ++survey.scanned;
  }
  // The callback's position is no proof of the end, since it runs ahead of the loop.
  if (survey.scanned + survey.skipped != survey.unseen.end &&
      !mutant("pgstattuple-approx-accepts-early-end")) {
    elog(ERROR, "the read stream on \"%s\" ended early", RelationGetRelationName(survey.table));
  }
  read_stream_end(stream);
  if (BufferIsValid(survey.map_buffer) && !mutant("pgstattuple-approx-keeps-map-pinned")) {
    ReleaseBuffer(survey.map_buffer);
  }
  if (mutant("pgstattuple-approx-counts-skipped-blocks")) survey.scanned += survey.skipped;
}

Datum row_for(FunctionCallInfo fcinfo, const Survey& survey) {
  const BlockNumber blocks = survey.unseen.end;
  const int64 bytes = int64{blocks} * BLCKSZ;
  const auto percent = [&](int64 part) {
    return Float8GetDatum(bytes == 0 ? 0 : 100.0 * part / bytes);
  };
  const double rows =
      vac_estimate_reltuples(survey.table, blocks, survey.scanned, survey.live_rows);
  return row_of(fcinfo,
                std::array{Int64GetDatum(bytes),
                           Float8GetDatum(blocks == 0 ? 0 : 100.0 * survey.scanned / blocks),
                           Int64GetDatum(static_cast<int64>(std::max(rows, 0.0))),
                           Int64GetDatum(survey.live_bytes), percent(survey.live_bytes),
                           Int64GetDatum(survey.dead_rows), Int64GetDatum(survey.dead_bytes),
                           percent(survey.dead_bytes), Int64GetDatum(survey.free_bytes),
                           percent(survey.free_bytes)});
}

PGFunction real_report;

// Only the target's own table comes here, so the checks on the kind of relation are left out.
Datum report(FunctionCallInfo fcinfo) {
  if (!bundled("pgstattuple-approx")) return real_report(fcinfo);
  Survey survey{};
  survey.table = relation_open(PG_GETARG_OID(0), AccessShareLock);
  scan(survey);
  const Datum row = row_for(fcinfo, survey);
  relation_close(survey.table, AccessShareLock);
  return row;
}

const Installer installer([] {
  if (PGFunction pgstattuple_approx = module_function("pgstattuple", "pgstattuple_approx_v1_5")) {
    real_report = HOOK(pgstattuple_approx, report);
  }
});

}  // namespace
}  // namespace streamcheck::probe::pgstattuple_approx
