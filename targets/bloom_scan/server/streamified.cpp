#include "framework/probe/index_routines.h"
#include "framework/probe/streamed_loop.h"

namespace streamcheck::probe {
namespace {

constexpr RangeLoop loop{"bloom-scan", READ_STREAM_FULL | READ_STREAM_USE_BATCHING, 1};

const Installer installer([] {
  if (const IndexAmRoutine* bloom = index_routines_of("bloom", "blhandler")) {
    stream_loop_of<loop>(bloom->amgetbitmap);
  }
});

}  // namespace
}  // namespace streamcheck::probe
