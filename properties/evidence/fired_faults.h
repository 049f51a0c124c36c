// What the faults of a run did, in the terms that the fault properties need.
#pragma once

#include "framework/model/outcomes/outcome.h"

namespace streamcheck::properties {

// A fault that fired and that the server may answer with an error.
struct FailedRead {
  faults::Read read;
  std::size_t fault;  // index into the case's faults
  std::string kind;   // the fault's, or "mid-block-short-read"
  const char* sqlstate = "";
};

std::vector<FailedRead> failed_reads(const Case& tested, const Run& run);

// Does the error have the code of this fault, and name its file?
bool explains(const FailedRead& failed, const Run& run, const SqlError& error);
bool explains(const FailedCall& failed, const Run& run, const SqlError& error);

std::vector<FailedCall> calls_that_may_fail(const Run& run);

// Did an event or the schedule cancel the statement or end its stream?
bool was_disrupted(const Case& tested, const Run& run);

// The outcomes that the build under test answers for: not a baseline's.
std::vector<const Outcome*> own_outcomes(const Execution& execution);

}  // namespace streamcheck::properties
