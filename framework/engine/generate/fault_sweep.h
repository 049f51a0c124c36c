#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

// A case that reads more blocks than this is not swept.
inline constexpr std::size_t max_swept_blocks = 24;

// Every kind of fault, transient and persistent, at every block that the clean run read and at each
// attempt that it made.
Entries every_single_fault(const Execution& execution, const Target& target);

}  // namespace streamcheck
