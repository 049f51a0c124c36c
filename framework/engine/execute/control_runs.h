// Runs that tell noise from a difference. They are made only for a case that shows one.
#pragma once

#include "framework/engine/execute/executor.h"

namespace streamcheck {

// Gives null if that run did not get to its end, and so shows nothing.
std::shared_ptr<const ControlRun> control_run(Executor& executor, const Execution& execution,
                                              const Target& target, ControlKind kind,
                                              RunOptions options);

}  // namespace streamcheck
