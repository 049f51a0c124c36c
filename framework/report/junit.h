#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// One test case for each target, and one for each finding. A tolerated known bug is a skipped one.
std::string junit_report(const Summary& summary);

}  // namespace streamcheck
