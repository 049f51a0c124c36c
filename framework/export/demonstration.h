// The steps of a case up to the point at which SQL can see the bug.
#pragma once

#include "framework/export/stock_case.h"

namespace streamcheck {

// Throws CannotTest if only the stream monitor sees it, or its schedule parks an actor in mid-step.
std::pair<StockStatements, Due> demonstration_of(const Execution& execution, const Failure& failure,
                                                 const std::optional<Injection>& injection);

}  // namespace streamcheck
