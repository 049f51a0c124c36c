#include "framework/probe/bundled/streamed_loop.h"

namespace streamcheck::probe::pgstatindex {
namespace {

constexpr RangeLoop loop{"pgstatindex", READ_STREAM_FULL | READ_STREAM_USE_BATCHING, 1};

const Installer installer([] {
  stream_loop_of<loop>(module_function("pgstattuple", "pgstatindexbyid_v1_5"));
});

}  // namespace
}  // namespace streamcheck::probe::pgstatindex
