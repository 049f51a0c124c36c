#pragma once

#include "framework/model/verdicts/property.h"

namespace streamcheck::properties {

// The first thing that the script expects and the run does not give. It needs no second side.
std::optional<Violation> unmet_expectation(const Script& script, const Run& run);

// The same, but nothing for a void run or for an error that the script allows.
std::optional<Violation> shortfall_of(const Script& script, const Run& run);

}  // namespace streamcheck::properties
