#pragma once

#include <functional>
#include <string>

#include "framework/model/cases/target.h"
#include "framework/model/verdicts/finding.h"

namespace streamcheck {

// 2 adds actors and a schedule, 3 `needs`, and 4 its settings, faults of other calls than reads and
// the gate `staged`. A case is saved as the lowest that holds it.
inline constexpr Number case_format = 4;

// Gives the target of a case whose `target` and `sql` have been read, or throws CannotTest.
using TargetLookup = std::function<const Target&(const Case&)>;

// Refuses, naming the line, whatever the target's schema does not allow.
SavedCase parse_case(const std::string& text, const std::filesystem::path& file,
                     const TargetLookup& target_of);

std::string format_case(const SavedCase& saved, const Target& target);

// One line for people: what in the case is not at its simplest.
std::string describe_case(const Case& tested, const Target& target);

// Every value of its fixture.
std::string describe_fixture(const Case& tested, const Target& target);

}  // namespace streamcheck
