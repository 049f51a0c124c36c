#pragma once

#include "framework/engine/execute/reused_cluster.h"

namespace streamcheck {

// The symbol where the binary has one, else MODULE+OFFSET.
std::string name_of(const CodeLocation& location);

// The callbacks that were never under test, and that none of these targets claims.
std::vector<std::string> uncovered_streams(const std::map<CodeLocation, bool>& callbacks,
                                           const std::vector<Target>& targets);

}  // namespace streamcheck
