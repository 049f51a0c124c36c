// Gives a function of the server the short form of a bundled implementation: see range_loop.h.
#pragma once

#include "framework/probe/bundled/range_loop.h"
#include "framework/probe/hooks/hook.h"

extern "C" {
#include "access/genam.h"
#include "access/relscan.h"
}

namespace streamcheck::probe {

inline Oid relation_in(FunctionCallInfo fcinfo) {
  return PG_GETARG_OID(0);
}

inline Oid relation_in(IndexScanDesc scan) {
  return RelationGetRelid(scan->indexRelation);
}

inline Oid relation_in(IndexVacuumInfo* vacuum) {
  return RelationGetRelid(vacuum->index);
}

// Hooks `function`, whose first argument names the relation, unless it is null. One loop may serve
// several functions if their types differ.
//
// Static, or GCC 14 merges the instances of files whose loops have the same name.
template <const RangeLoop& loop, typename Result, typename First, typename... Rest>
static void stream_loop_of(Result (*function)(First, Rest...)) {
  static Result (*real)(First, Rest...);
  if (function == nullptr) return;
  real = hook(loop.target, function, [](First first, Rest... rest) {
    return with_streamed_loop(loop, relation_in(first), [&] { return real(first, rest...); });
  });
}

}  // namespace streamcheck::probe
