#include "framework/probe/bundled/streamed_loop.h"
#include "framework/probe/hooks/index_routines.h"

namespace streamcheck::probe::bloom_vacuum {
namespace {

constexpr RangeLoop loop{"bloom-vacuum", whole_vacuum_flags, 1};

const Installer installer([] {
  if (const IndexAmRoutine* bloom = index_routines_of("bloom", "blhandler")) {
    stream_loop_of<loop>(bloom->ambulkdelete);
    stream_loop_of<loop>(bloom->amvacuumcleanup);
  }
});

}  // namespace
}  // namespace streamcheck::probe::bloom_vacuum
