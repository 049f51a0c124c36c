#include "framework/probe/bundled/streamed_loop.h"

extern "C" {
#include "access/ginblock.h"

// Its header is not valid C++ in every release.
IndexBulkDeleteResult* ginvacuumcleanup(IndexVacuumInfo*, IndexBulkDeleteResult*);
}

namespace streamcheck::probe::gin_vacuum {
namespace {

constexpr RangeLoop loop{"gin-vacuum", whole_vacuum_flags, GIN_ROOT_BLKNO};

const Installer installer([] { stream_loop_of<loop>(ginvacuumcleanup); });

}  // namespace
}  // namespace streamcheck::probe::gin_vacuum
