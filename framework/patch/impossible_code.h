#pragma once

#include <set>

#include "framework/c_source/outline.h"

namespace streamcheck {

// The code that a sound server never runs, by index: elog(ERROR), a report of corruption, a
// function that does nothing else, and what leads straight to one of those. Any other ereport() is
// for what a user can bring about.
std::set<int> pieces_that_report_the_impossible(const c_source::Outline& outline);

}  // namespace streamcheck
