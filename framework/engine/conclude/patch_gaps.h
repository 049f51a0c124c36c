// What of a patch was left untried. Each key stays the same when the patch's lines move.
#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

std::vector<Gap> patch_gaps(const Summary& summary);

// What to do about changed lines that have not run.
std::string way_to_reach_the_patch(const Summary& summary);

}  // namespace streamcheck
