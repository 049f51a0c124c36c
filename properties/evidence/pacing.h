// Whether the operation checks for interrupts, and passes vacuum's delay points, between its
// blocks.
#pragma once

#include "framework/model/outcomes/outcome.h"

namespace streamcheck::properties {

enum class Pause { interrupt_check, delay_point };

inline bool has_paused(const TraceRecord& record, Pause pause) {
  return pause == Pause::delay_point ? record.passed_a_delay_point : record.checked_for_interrupts;
}

// Not a parallel worker's, nor another actor's.
inline bool is_the_operations(const TraceRecord& record) {
  return record.actor == 0 && !record.by_worker && record.relation != faults::no_relation;
}

// As the parts of an observation. A pause in the callback stands for one block, whenever that is
// handed over.
Rows stretches_without(Pause pause, const Execution& execution, const Run& run);

}  // namespace streamcheck::properties
