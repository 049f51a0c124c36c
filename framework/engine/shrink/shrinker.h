#pragma once

#include <chrono>
#include <functional>

#include "framework/model/cases/schema.h"

namespace streamcheck {

using StillFails = std::function<bool(const Case&)>;

// The smallest case found by the deadline for which `still_fails` holds. Big cuts come first.
Case shrink(Case failing, const Schema& schema, const StillFails& still_fails,
            std::chrono::steady_clock::time_point deadline);

}  // namespace streamcheck
