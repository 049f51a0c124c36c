#pragma once

#include "framework/model/finding.h"
#include "framework/model/outcome.h"

namespace streamcheck {

// Of the faulted runs if there are any, else of the clean ones. It marks the breach of the stream
// contract that `failure` names, or else the first difference in what the two consumers got.
Timeline timeline_of(const Trial& trial, const Failure* failure);

// A few dozen moments of each side, around the mark.
Timeline excerpt_of(Timeline timeline);

}  // namespace streamcheck
