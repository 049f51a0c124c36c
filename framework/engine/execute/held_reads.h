// The driver's side of faults/holds.h.
#pragma once

#include "framework/engine/execute/turn_order.h"

namespace streamcheck {

// A read at one of the switches' gates is held under every I/O method.
void arm_holds(faults::Holds& holds, bool delayed_reads, bool every_read,
               const std::vector<Switch>& switches);

// Gives nothing while a read is on its way into a slot or out of it.
std::optional<std::vector<HeldReadView>> held_reads(faults::Holds& holds);

void release(faults::Holds& holds, int slot);

// Releases all, and holds no more.
void stop_holding(faults::Holds& holds);

}  // namespace streamcheck
