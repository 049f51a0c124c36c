#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// What `exec` prints: findings, the faults that fired, and the verdict.
std::string exec_report(const Summary& summary);

}  // namespace streamcheck
