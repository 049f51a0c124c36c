#include "framework/probe/server_api.h"

extern "C" {
#include "commands/progress.h"
#include "utils/backend_status.h"
}

// The figures stay when a command ends, although pg_stat_progress_vacuum no longer shows them.
SQL_FUNCTION(streamcheck_vacuum_reported_all_blocks) {
  const volatile int64* progress = MyBEEntry->st_progress_param;
  const int64 total = progress[PROGRESS_VACUUM_TOTAL_HEAP_BLKS];
  PG_RETURN_BOOL(progress[PROGRESS_VACUUM_HEAP_BLKS_SCANNED] == total &&
                 progress[PROGRESS_VACUUM_HEAP_BLKS_VACUUMED] == total);
}
