#include "framework/probe/hook.h"
#include "framework/probe/range_loop.h"

extern "C" {
#include "access/genam.h"
#include "access/ginblock.h"

// Its header is not valid C++ in every release.
IndexBulkDeleteResult* ginvacuumcleanup(IndexVacuumInfo*, IndexBulkDeleteResult*);
}

namespace streamcheck::probe {
namespace {

constexpr RangeLoop loop{"gin-vacuum", whole_vacuum_flags, GIN_ROOT_BLKNO};

decltype(ginvacuumcleanup)* real_cleanup;

IndexBulkDeleteResult* cleanup(IndexVacuumInfo* vacuum, IndexBulkDeleteResult* so_far) {
  return with_streamed_loop(loop, RelationGetRelid(vacuum->index),
                            [&] { return real_cleanup(vacuum, so_far); });
}

const Installer installer([] { real_cleanup = HOOK(ginvacuumcleanup, cleanup); });

}  // namespace
}  // namespace streamcheck::probe
