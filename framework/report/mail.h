#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

inline constexpr const char* mail_file_name = "summary.txt";

// The builds, what was tried and what was found, for readers who do not have streamcheck.
std::string mail_summary(const Summary& summary);

}  // namespace streamcheck
