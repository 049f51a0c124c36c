// Counting what cases reached, for the summary.
#pragma once

#include "framework/model/summaries/summary.h"
#include "framework/model/verdicts/judgement.h"
#include "framework/model/verdicts/sourced_case.h"

namespace streamcheck {

void count_faults(const faults::Read& read, Counts& fired);

void count_verdicts(const Judgement& judgement, TargetTally& tally);

// What one case, or one further plan of faults, adds to its target's tally.
TargetTally tally_case(const JudgedCase& judged, const SourcedCase& sourced);

// Of the tested side, without the clean run that it has from an earlier case.
Number new_runs_in(const Execution& execution);
Number new_runs_with_a_line_in(const Execution& execution);
PatchRuns patch_runs_of(const Execution& execution);

}  // namespace streamcheck
