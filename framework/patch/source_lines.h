// What the text of C source says about its lines.
#pragma once

#include "framework/model/patch.h"

namespace streamcheck {

// Empty, or only a comment. A line in the middle of a comment cannot be told, and gives false.
bool cannot_have_code(const std::string& line);

// Its code runs only while a library is loaded, which is in no step.
bool is_for_the_loader(const std::string& line);

// Those on which --mutate breaks nothing, since a correct run shows no slip there: assertions,
// messages, probes and Valgrind's requests, with all their lines; what is compiled only for
// checking; and a function's braces, which have the compiler's stack check.
std::set<int> lines_set_aside(const std::vector<PatchLine>& lines);

}  // namespace streamcheck
