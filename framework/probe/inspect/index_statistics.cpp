// VACUUM only prints what an index's cleanup returns, so the probe keeps it for the comparison.
#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/rows.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "access/genam.h"
}

namespace streamcheck::probe {
namespace {

decltype(index_vacuum_cleanup)* real_cleanup;
IndexBulkDeleteResult last_result;
bool has_result = false;

IndexBulkDeleteResult* cleanup(IndexVacuumInfo* vacuum, IndexBulkDeleteResult* so_far) {
  IndexBulkDeleteResult* result = real_cleanup(vacuum, so_far);
  if (mode().recording && watched_index(vacuum->index) == 0) {
    has_result = result != nullptr;
    if (has_result) last_result = *result;
  }
  return result;
}

const Installer index_statistics_installer([] {
  real_cleanup = HOOK(index_vacuum_cleanup, cleanup);
});

}  // namespace
}  // namespace streamcheck::probe

SQL_FUNCTION(streamcheck_index_statistics) {
  using namespace streamcheck::probe;
  if (!has_result) PG_RETURN_NULL();
  return row_of(fcinfo, std::array{Int64GetDatum(last_result.num_pages),
                                   Int64GetDatum(static_cast<int64>(last_result.num_index_tuples)),
                                   BoolGetDatum(last_result.estimated_count),
                                   Int64GetDatum(static_cast<int64>(last_result.tuples_removed)),
                                   Int64GetDatum(last_result.pages_deleted),
                                   Int64GetDatum(last_result.pages_free)});
}
