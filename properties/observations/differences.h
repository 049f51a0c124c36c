// The one comparison of two runs.
#pragma once

#include "framework/model/verdicts/verdict.h"
#include "properties/observations/observation.h"

namespace streamcheck::properties {

struct NamedRun {
  const Run& run;
  std::string name;  // completes "... differs" or "... from"
};

// A violation for each observation that does not stand to the wanted one as it must. A part that
// moves in one of the execution's controls is left out, and counted as noise.
Verdict differences(const Execution& execution, Observer observe, Scope scope,
                    const NamedRun& wanted, const NamedRun& actual);

// Of the two sides' runs without faults.
Verdict differences(const Execution& execution, Observer observe, Scope scope);

// Of a run whose faults must have left no mark.
Verdict same_as_clean_run(const Execution& execution, const Run& clean, const NamedRun& faulted);

}  // namespace streamcheck::properties
