#pragma once

#include "framework/engine/execute/executor.h"

namespace streamcheck {

// Runs the target's example to see whether the server streams its path, since a patched build has
// the same version number as a clean one. Throws TargetBroken if the path is not reached.
SideChoice choose_sides(Executor& executor, const Target& target, const RunOptions& options = {},
                        const std::string& io_method = "sync");

}  // namespace streamcheck
