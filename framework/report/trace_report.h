#pragma once

#include "framework/model/script.h"
#include "framework/model/timeline.h"

namespace streamcheck {

// Each side's moments in turn, under the steps that they belong to.
std::string trace_report(const Timeline& timeline, const Statements& steps);

}  // namespace streamcheck
