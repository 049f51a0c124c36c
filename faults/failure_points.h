// Whether a fault fires. Each kind is a libfiu failure point, and nothing else decides.
#pragma once

#include "faults/plan.h"

namespace streamcheck::faults {

// For the plan's fault of this index. A read that covers its block counts as an attempt.
bool planned_fault_fires(Plan& plan, int index, const Read& read);

// The same for a call at its site and place.
bool planned_call_fails(Plan& plan, int index);

// For `exec`, which has no list of faults: does this kind strike this block of this file?
bool background_fault_fires(Plan& plan, Kind kind, std::uint32_t file_number, std::uint32_t block);

}  // namespace streamcheck::faults
