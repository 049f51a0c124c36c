// The sites of faults that lie inside the server: the moments at which a signal arrives,
// allocations, syncs, and the reads that go to I/O workers.
#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// A signal that arrives here takes effect at the server's next check for interrupts, wherever that
// is.
enum class Moment { block, callback, start_of_a_read, wait_for_a_read };
void pass_moment(Moment moment);

// For the probe's own allocations, at points where the server would not expect an error.
extern bool allocations_are_ours;

template <typename Allocate>
auto allocated_for_us(MemoryContext context, Allocate allocate) {
  MemoryContext previous = MemoryContextSwitchTo(context);
  allocations_are_ours = true;
  const auto result = allocate();
  allocations_are_ours = false;
  MemoryContextSwitchTo(previous);
  return result;
}

// So that each run opens them again, as a new backend would.
void close_files_once_in_a_run();

}  // namespace streamcheck::probe
