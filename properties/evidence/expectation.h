#pragma once

#include "framework/model/verdicts/property.h"

namespace streamcheck::properties {

// What the script expects and the run does not give, in order. It needs no second side.
std::vector<Violation> unmet_expectations(const Script& script, const Run& run);

// The same, but nothing for an inconclusive run, or for an error that the script allows. It never
// allows an internal one.
std::vector<Violation> shortfalls_of(const Script& script, const Run& run);

}  // namespace streamcheck::properties
