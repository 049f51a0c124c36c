#include "framework/probe/bundled/streamed_loop.h"

extern "C" {
#include "access/brin_internal.h"
}

namespace streamcheck::probe::brin_vacuum {
namespace {

constexpr RangeLoop loop{"brin-vacuum", whole_vacuum_flags, 0};

// The scan itself is private, and is the first loop that the cleanup runs.
const Installer installer([] { stream_loop_of<loop>(brinvacuumcleanup); });

}  // namespace
}  // namespace streamcheck::probe::brin_vacuum
