#pragma once

#include <functional>

#include "framework/schema/schema.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {

using StillFails = std::function<bool(const Case&)>;

// The smallest case found in that time for which `still_fails` holds. Big cuts come first.
Case shrink(Case failing, const Schema& schema, const StillFails& still_fails,
            const TimeBudget& time);

}  // namespace streamcheck
