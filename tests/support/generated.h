// Cases for tests, and RapidCheck's loop with a fixed seed.
#pragma once

#include <functional>

#include "framework/model/cases/target.h"

namespace streamcheck {

const Target& target_named(const std::string& name);

std::vector<Case> cases_of(const Target& target, Number seed, Number batches);

// These draw from RapidCheck, and work only inside for_all().
Number any_number(Number min, Number max);  // both included
Case any_case();
std::string any_text_of(const std::vector<std::string>& pieces);
void require(bool holds, const std::string& what);

// Fails the test, with the smallest draws that it found, if `property` ever calls require(false).
void for_all(int tries, const std::function<void()>& property);

}  // namespace streamcheck
