#include "framework/probe/index_routines.h"
#include "framework/probe/streamed_loop.h"

namespace streamcheck::probe {
namespace {

constexpr RangeLoop loop{"bloom-vacuum", whole_vacuum_flags, 1};

const Installer installer([] {
  if (const IndexAmRoutine* bloom = index_routines_of("bloom", "blhandler")) {
    stream_loop_of<loop>(bloom->ambulkdelete);
    stream_loop_of<loop>(bloom->amvacuumcleanup);
  }
});

}  // namespace
}  // namespace streamcheck::probe
