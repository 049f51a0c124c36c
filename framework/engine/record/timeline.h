#pragma once

#include "framework/model/outcomes/outcome.h"
#include "framework/model/verdicts/finding.h"

namespace streamcheck {

// Of the faulted runs if there are any, else of the clean ones. It marks the breach of the stream
// contract that `failure` names, or else the first difference in what the two consumers got.
Timeline timeline_of(const Execution& execution, const Failure* failure);

// A few dozen entries of each side, around the mark.
Timeline excerpt_of(Timeline timeline);

}  // namespace streamcheck
