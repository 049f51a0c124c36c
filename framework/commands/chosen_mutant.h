// What --mutant, or a saved case, switches on: one name, or several with commas between them.
#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

// Gives "" for none, and refuses an unknown name.
std::string checked_mutant(const std::string& names);

// Those that list one of them.
Targets targets_of_mutant(const std::string& names);

// Does one live in a bundled implementation, and so only show where that runs?
bool is_bundled_mutant(const std::string& names);

// A mutant that is never run must not look like one that survived. These refuse a bundled one whose
// target is not among the chosen, or does not use its bundled implementation on this install.
void require_target_of_mutant(const std::string& names, const Targets& targets);
void require_mutant_in_use(const std::string& names, const Target& target,
                           const SideChoice& choice);

}  // namespace streamcheck
