#pragma once

#include "framework/probe/hooks/hook.h"

extern "C" {
#include "access/amapi.h"
}

namespace streamcheck::probe {

// An access method in contrib exports only its handler. Gives null if it is not installed.
inline const IndexAmRoutine* index_routines_of(const char* module, const char* handler) {
  const PGFunction function = module_function(module, handler);
  if (function == nullptr) return nullptr;
  return reinterpret_cast<const IndexAmRoutine*>(DatumGetPointer(DirectFunctionCall1(function, 0)));
}

}  // namespace streamcheck::probe
