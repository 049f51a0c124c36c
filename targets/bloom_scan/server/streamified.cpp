#include "framework/probe/index_routines.h"
#include "framework/probe/range_loop.h"

extern "C" {
#include "access/relscan.h"
}

namespace streamcheck::probe {
namespace {

constexpr RangeLoop loop{"bloom-scan", READ_STREAM_FULL | READ_STREAM_USE_BATCHING, 1};

amgetbitmap_function real_get_bitmap;

int64 get_bitmap(IndexScanDesc scan, TIDBitmap* bitmap) {
  return with_streamed_loop(loop, RelationGetRelid(scan->indexRelation),
                            [&] { return real_get_bitmap(scan, bitmap); });
}

const Installer installer([] {
  if (const IndexAmRoutine* bloom = index_routines_of("bloom", "blhandler")) {
    real_get_bitmap = HOOK(bloom->amgetbitmap, get_bitmap);
  }
});

}  // namespace
}  // namespace streamcheck::probe
