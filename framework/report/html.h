#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// One page with no script, which loads nothing.
std::string html_report(const Summary& summary);

}  // namespace streamcheck
