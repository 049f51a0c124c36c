// Actors and a few switches, aimed at the gates that a case's clean run has passed.
#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

// How many schedules the case is worth, beside this many plans of faults. Like those, it goes by
// what the run did.
Number affordable_schedules(const Execution& execution, Number plans);

// The execution's case, each time with other actors and another schedule, and some with a fault.
// With `must_meet` the first is the surest way to have one backend meet another's read. There is
// none if other backends cannot take part, or the run read nothing.
std::vector<Case> aimed_schedules(const Execution& execution, const Target& target,
                                  const SideChoice& choice, Number count, bool must_meet);

}  // namespace streamcheck
