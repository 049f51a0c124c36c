#pragma once

#include "framework/model/shared_with_probe/control.h"

namespace streamcheck {

// PostgreSQL's classes, in a wait event's top byte.
enum class WaitClass {
  none = 0,
  lwlock = 1,
  lock = 3,
  buffer = 4,
  client = 6,
  timeout = 9,
  io = 10
};

inline WaitClass class_of(const volatile WaitReport& wait) {
  return static_cast<WaitClass>(wait.event >> 24U);
}

}  // namespace streamcheck
