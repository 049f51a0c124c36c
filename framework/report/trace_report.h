#pragma once

#include "framework/model/cases/script.h"
#include "framework/model/outcomes/timeline.h"

namespace streamcheck {

// Each side's entries in turn, under the steps that they belong to.
std::string trace_report(const Timeline& timeline, const Case& tested, const Script& script,
                         bool has_baseline);

}  // namespace streamcheck
