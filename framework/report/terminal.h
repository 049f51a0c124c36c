#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// The findings, a table of targets, and the verdict.
std::string terminal_report(const Summary& summary);

}  // namespace streamcheck
