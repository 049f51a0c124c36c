// What --mutant, or a saved case, switches on.
#pragma once

#include "framework/cli/catalog.h"
#include "framework/engine/testbed.h"

namespace streamcheck {

// Gives "" for none, and refuses an unknown name.
std::string checked_mutant(const std::string& name);

// The target that lists this mutant, or null.
const Target* home_of_mutant(const std::string& name);

// Does it live in a bundled implementation, and so only show where that runs?
bool is_bundled_mutant(const std::string& name);

// A mutant that no chosen target would run must not look like one that survived.
void require_mutant_in_play(const std::string& mutant, const Targets& targets, Testbed& testbed,
                            Runner& runner);

}  // namespace streamcheck
