#pragma once

#include "framework/model/summary.h"

namespace streamcheck {

// What `exec` prints: findings, the faults that fired, and the verdict.
std::string watch_report(const Summary& summary);

}  // namespace streamcheck
