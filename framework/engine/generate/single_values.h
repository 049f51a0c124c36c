#pragma once

#include "framework/model/cases/target.h"

namespace streamcheck {

// The target's example with one value changed: to each option of its fixture, and to both ends of
// each number and setting. Drawn cases share those values, so a short search would meet few of
// them. Those that need a restart come last.
std::vector<Case> with_each_single_value(const Target& target);

// The value in which `single` differs from the example, put into another case.
Case with_the_value_of(const Case& single, Case other, const Target& target);

}  // namespace streamcheck
