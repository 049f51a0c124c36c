#include "framework/probe/bundled/streamed_loop.h"

namespace streamcheck::probe::pgstathashindex {
namespace {

constexpr RangeLoop loop{"pgstathashindex", READ_STREAM_FULL | READ_STREAM_USE_BATCHING, 1};

const Installer installer([] {
  stream_loop_of<loop>(module_function("pgstattuple", "pgstathashindex"));
});

}  // namespace
}  // namespace streamcheck::probe::pgstathashindex
