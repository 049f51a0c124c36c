#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

inline constexpr const char* patch_report_name = "patch-report.html";
inline constexpr const char* campaign_report_name = "report.html";

// One page with no script, which loads nothing.
std::string html_report(const Summary& summary);

}  // namespace streamcheck
