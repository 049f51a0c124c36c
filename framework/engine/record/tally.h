// Counting what cases reached, for the summary.
#pragma once

#include "framework/model/summaries/summary.h"
#include "framework/model/verdicts/judgement.h"

namespace streamcheck {

void count_faults(const faults::Read& read, Counts& fired);

// What one case adds to its target's tally.
TargetTally tally_case(const JudgedCase& judged);

}  // namespace streamcheck
