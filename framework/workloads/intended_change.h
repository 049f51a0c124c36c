#pragma once

#include "framework/model/outcomes/outcome.h"
#include "framework/workloads/recording.h"

namespace streamcheck {

// If the two builds differ at this statement, and the patch changes the test's expected output in
// that way: how. Otherwise nothing.
std::optional<std::string> intended_change(const Patch& patch, const RecordedStatement& statement,
                                           const std::vector<Result>& of_baseline,
                                           const std::vector<Result>& of_tested);

}  // namespace streamcheck
