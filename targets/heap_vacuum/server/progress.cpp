#include "framework/probe/server_api.h"

extern "C" {
#include "commands/progress.h"
#include "utils/backend_status.h"
}

// The total, or -1 unless all were scanned and vacuumed. The figures stay when a command ends,
// although pg_stat_progress_vacuum no longer shows them.
SQL_FUNCTION(streamcheck_blocks_reported_by_vacuum) {
  const volatile int64* progress = MyBEEntry->st_progress_param;
  const int64 total = progress[PROGRESS_VACUUM_TOTAL_HEAP_BLKS];
  const bool is_whole = progress[PROGRESS_VACUUM_HEAP_BLKS_SCANNED] == total &&
                        progress[PROGRESS_VACUUM_HEAP_BLKS_VACUUMED] == total;
  PG_RETURN_INT64(is_whole ? total : -1);
}
