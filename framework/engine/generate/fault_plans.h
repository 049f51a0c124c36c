// Plans of faults that are aimed at the reads which a case's clean run has made.
#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/summaries/summary.h"

namespace streamcheck {

// How many plans the case is worth: many if its runs are cheap. It goes by what they did, and not
// by their time, so that the same case always gets the same plans.
Number affordable_plans(const Execution& execution, double budgets = 1);

// Each plan leads with the kind that is furthest behind in `fired`, or with one that it lacks.
// There is none if the run read nothing.
std::vector<Entries> aimed_plans(const Execution& execution, const Target& target, Number count,
                                 Counts fired);

// The plan, with its failing read or open made to last for that many tries. The fault strikes
// further reads too and leaves them one after another, so that each try gets past the place where
// the last failed.
Entries lasting(Entries plan, Number tries, const Execution& execution);

// The plans, each after `kept`. Left out are the faults that would take the place of one of those.
std::vector<Entries> on_top_of(const Entries& kept, const std::vector<Entries>& plans);

}  // namespace streamcheck
