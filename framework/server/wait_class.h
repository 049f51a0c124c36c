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

// Vacuum's cost delay is a part of its work, and nothing that another actor could end.
inline WaitClass class_of(const volatile WaitReport& wait) {
  const std::uint32_t event = wait.event;
  return event == wait.vacuum_delay_event ? WaitClass::none : static_cast<WaitClass>(event >> 24U);
}

}  // namespace streamcheck
