#pragma once

#include "framework/model/code_location.h"

namespace streamcheck {

// A report leaves this machine, whose paths mean nothing elsewhere.
std::string path_in_the_tree(const std::string& file);

// Innermost first, with a frame for each inlined function. Our own libraries' and the system's have
// none.
Frames frames_at(const std::vector<CodeLocation>& locations);

}  // namespace streamcheck
