// What seq-scan does to a scan that SQL cannot.
#include "framework/probe/rows.h"
#include "framework/probe/versions.h"

extern "C" {
#include "access/syncscan.h"
#include "utils/snapmgr.h"
}

using namespace streamcheck::probe;

namespace {

void add_next_ids(TableScanDesc scan, ScanDirection direction, int count, TupleTableSlot* slot,
                  const Rows& rows) {
  while (count > 0 && table_scan_getnextslot(scan, direction, slot)) {
    bool is_null = false;
    const Datum id = slot_getattr(slot, 1, &is_null);
    if (DatumGetInt32(id) <= 0) continue;
    rows.add(id);
    --count;
  }
}

}  // namespace

// Goes forward and then back by this many ids above 0, a tuple at a time, as no cursor does.
SQL_FUNCTION(streamcheck_reverse_by_tuples) {
  const Rows rows(fcinfo);
  Relation relation = table_open(PG_GETARG_OID(0), AccessShareLock);
  TupleTableSlot* slot = table_slot_create(relation, nullptr);
  TableScanDesc scan = begin_table_scan(relation, GetActiveSnapshot(), true);
  table_rescan_set_params(scan, nullptr, true, false, false);
  for (const ScanDirection direction : {ForwardScanDirection, BackwardScanDirection})
    add_next_ids(scan, direction, PG_GETARG_INT32(1), slot, rows);
  ExecDropSingleTupleTableSlot(slot);
  table_endscan(scan);
  table_close(relation, AccessShareLock);
  return 0;
}

// Scans once for each "on" or "off" in the second argument, which says whether the scan may have a
// strategy. Gives the first ids above 0 of each pass.
SQL_FUNCTION(streamcheck_rescan_with_params) {
  const Rows rows(fcinfo);
  const char* strategies = text_to_cstring(PG_GETARG_TEXT_PP(1));
  const auto allows_strategy = [](const char* word) { return std::strncmp(word, "on", 2) == 0; };

  Relation relation = table_open(PG_GETARG_OID(0), AccessShareLock);
  TupleTableSlot* slot = table_slot_create(relation, nullptr);
  TableScanDesc scan = begin_table_scan(relation, GetActiveSnapshot(), allows_strategy(strategies));
  for (const char* next = strategies;;) {
    add_next_ids(scan, ForwardScanDirection, PG_GETARG_INT32(3), slot, rows);
    next = std::strchr(next, '-');
    if (next == nullptr) break;
    table_rescan_set_params(scan, nullptr, allows_strategy(++next), false, PG_GETARG_BOOL(2));
  }
  ExecDropSingleTupleTableSlot(slot);
  table_endscan(scan);
  table_close(relation, AccessShareLock);
  return 0;
}

SQL_FUNCTION(streamcheck_scan_location) {
  Relation relation = relation_open(PG_GETARG_OID(0), AccessShareLock);
  const BlockNumber location = ss_get_location(relation, MaxBlockNumber);
  relation_close(relation, AccessShareLock);
  PG_RETURN_INT32(location);
}
