#pragma once

#include "framework/model/summaries/measurement.h"

namespace streamcheck {

// Fits in 78 columns, for a mail.
std::string terminal_bench_report(const Measurements& found);
std::string json_bench_report(const Measurements& found);

}  // namespace streamcheck
