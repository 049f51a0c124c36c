#include "framework/probe/hook.h"
#include "framework/probe/range_loop.h"

extern "C" {
#include "access/brin_internal.h"
}

namespace streamcheck::probe {
namespace {

constexpr RangeLoop loop{"brin-vacuum", whole_vacuum_flags, 0};

decltype(brinvacuumcleanup)* real_cleanup;

// The scan itself is private, and is the first loop that the cleanup runs.
IndexBulkDeleteResult* cleanup(IndexVacuumInfo* vacuum, IndexBulkDeleteResult* so_far) {
  return with_streamed_loop(loop, RelationGetRelid(vacuum->index),
                            [&] { return real_cleanup(vacuum, so_far); });
}

const Installer installer([] { real_cleanup = HOOK(brinvacuumcleanup, cleanup); });

}  // namespace
}  // namespace streamcheck::probe
