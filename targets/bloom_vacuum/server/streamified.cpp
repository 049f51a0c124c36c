#include "framework/probe/index_routines.h"
#include "framework/probe/range_loop.h"

namespace streamcheck::probe {
namespace {

constexpr RangeLoop loop{"bloom-vacuum", whole_vacuum_flags, 1};

ambulkdelete_function real_bulk_delete;
amvacuumcleanup_function real_cleanup;

IndexBulkDeleteResult* bulk_delete(IndexVacuumInfo* vacuum, IndexBulkDeleteResult* so_far,
                                   IndexBulkDeleteCallback is_dead, void* dead_rows) {
  return with_streamed_loop(loop, RelationGetRelid(vacuum->index),
                            [&] { return real_bulk_delete(vacuum, so_far, is_dead, dead_rows); });
}

IndexBulkDeleteResult* cleanup(IndexVacuumInfo* vacuum, IndexBulkDeleteResult* so_far) {
  return with_streamed_loop(loop, RelationGetRelid(vacuum->index),
                            [&] { return real_cleanup(vacuum, so_far); });
}

const Installer installer([] {
  if (const IndexAmRoutine* bloom = index_routines_of("bloom", "blhandler")) {
    real_bulk_delete = HOOK(bloom->ambulkdelete, bulk_delete);
    real_cleanup = HOOK(bloom->amvacuumcleanup, cleanup);
  }
});

}  // namespace
}  // namespace streamcheck::probe
