#pragma once

#include <functional>

#include "framework/schema/schema.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {

using StillFails = std::function<bool(const Case&)>;

// The smallest case found in that time for which `still_fails` holds. Big cuts come first.
Case shrink(Case failing, const Schema& schema, const StillFails& still_fails,
            const TimeBudget& time);

// For a caller that runs the candidates itself: the one that shrink() would try after these
// answers.
std::optional<Case> next_candidate(const Case& failing, const Schema& schema,
                                   const std::vector<bool>& answers);

}  // namespace streamcheck
