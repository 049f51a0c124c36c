#include "framework/probe/bundled/streamed_loop.h"
#include "framework/probe/hooks/index_routines.h"

namespace streamcheck::probe::bloom_scan {
namespace {

constexpr RangeLoop loop{"bloom-scan", READ_STREAM_FULL | READ_STREAM_USE_BATCHING, 1};

const Installer installer([] {
  if (const IndexAmRoutine* bloom = index_routines_of("bloom", "blhandler")) {
    stream_loop_of<loop>(bloom->amgetbitmap);
  }
});

}  // namespace
}  // namespace streamcheck::probe::bloom_scan
