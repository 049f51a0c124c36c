#pragma once

#include "framework/model/code_location.h"

namespace streamcheck {

// Innermost first, with a frame for each inlined function. Our own libraries' and the system's have
// none.
Frames frames_at(const std::vector<CodeLocation>& locations);

}  // namespace streamcheck
