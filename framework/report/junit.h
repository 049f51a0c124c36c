#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// One test case for each target, each finding and each gap. A gap or a tolerated finding is a
// skipped one.
std::string junit_report(const Summary& summary);

}  // namespace streamcheck
