#pragma once

#include "framework/engine/examiner.h"

namespace streamcheck {

// A case that reads more blocks than this is not swept.
inline constexpr std::size_t max_swept_blocks = 24;

// Runs the trial's case again with every kind of fault, transient and persistent, at every block
// that it read, and at each later attempt for as long as the fault still fires.
void sweep(Examiner& examiner, const Trial& trial, const Target& target,
           const std::function<bool()>& must_stop);

}  // namespace streamcheck
