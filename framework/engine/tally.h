// Counting what cases reached, for the summary.
#pragma once

#include "framework/engine/judge.h"
#include "framework/model/summary.h"

namespace streamcheck {

void count_faults(const faults::Read& read, Counts& fired);

// What one case adds to its target's tally.
TargetTally tally_case(const std::optional<Trial>& trial, const Judgement& judgement);

}  // namespace streamcheck
