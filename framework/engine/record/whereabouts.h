#pragma once

#include "framework/model/outcomes/outcome.h"
#include "framework/model/verdicts/finding.h"

namespace streamcheck {

// From the function that failed up to the one that received the statement.
Frames backtrace_of(const CrashOrHang& crash_or_hang);

Whereabouts whereabouts_of(const Execution& execution, const Failure& failure);

}  // namespace streamcheck
