// A known bug that gives wrong rows claims only the very rows that it predicts. Those are put right
// before any property looks, so whatever is still wrong afterwards is another bug.
#pragma once

#include "framework/engine/judge/known_bugs.h"

namespace streamcheck {

struct MendedExecution {
  Execution execution;
  std::vector<Failure> failures;  // one for each bug whose rows the build under test gave
};

// Gives nothing if no known bug predicts anything in this case.
std::optional<MendedExecution> with_predicted_rows_mended(const Execution& execution,
                                                          const KnownBugs& known_bugs);

}  // namespace streamcheck
