#pragma once

#include <set>
#include <string>
#include <vector>

namespace streamcheck {

// The lines of a C file on which --mutate breaks nothing, since a correct run shows no slip there:
// assertions, messages, probes and Valgrind's requests, with all their lines; what is compiled only
// for checking; and a function's braces, which have the compiler's stack check.
std::set<int> lines_set_aside(const std::vector<std::string>& lines);

}  // namespace streamcheck
