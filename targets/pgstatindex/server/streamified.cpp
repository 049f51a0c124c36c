#include "framework/probe/hook.h"
#include "framework/probe/range_loop.h"

namespace streamcheck::probe {
namespace {

constexpr RangeLoop loop{"pgstatindex", READ_STREAM_FULL | READ_STREAM_USE_BATCHING, 1};

PGFunction real_report;

Datum report(FunctionCallInfo fcinfo) {
  return with_streamed_loop(loop, PG_GETARG_OID(0), [&] { return real_report(fcinfo); });
}

const Installer installer([] {
  if (PGFunction pgstatindex = module_function("pgstattuple", "pgstatindexbyid_v1_5")) {
    real_report = HOOK(pgstatindex, report);
  }
});

}  // namespace
}  // namespace streamcheck::probe
