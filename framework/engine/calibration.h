#pragma once

#include "framework/engine/runner.h"

namespace streamcheck {

struct Calibration {
  Sides sides;
  std::string skipped;        // why the target cannot run on this install
  Number example_blocks = 0;  // in the largest relation of its example
};

// Runs the target's example to see whether the server streams its path, since a patched build has
// the same version number as a clean one. Throws CannotTest if the path is not reached.
Calibration calibrate(Runner& runner, const Target& target);

// Did a stream hand over a block of the target's relation, or one side at least visit one?
bool reached_path(const Trial& trial);

}  // namespace streamcheck
