// Sees whether a loop checks for interrupts, and passes a vacuum delay point, between two blocks.
//
// CHECK_FOR_INTERRUPTS() is a macro, and calls nothing while no interrupt is pending. So the probe
// raises the flag with no interrupt behind it, and a check shows by lowering it.
#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// This process's counts so far.
struct Pace {
  std::uint32_t interrupt_checks;
  std::uint32_t delay_points;
};

// Where the consumer's code ends, and where it begins. A check in between, as inside a read, is
// none of the consumer's.
Pace leave_consumer();
Pace enter_consumer();

void describe_pace(const Pace& entered, const Pace& left, TraceRecord& record);

}  // namespace streamcheck::probe
