// Tries a workload by itself, and finds out what its target can say of it: whether it only reads,
// whether the baseline has it, and how large its tables may become.
#pragma once

#include "framework/engine/execute/executor.h"
#include "framework/workloads/workload.h"

namespace streamcheck {

struct FittedTarget {
  std::string name;
  std::string text;
  std::string obstacle;  // why there is no text
  std::string note;      // for the report
};

FittedTarget fitted_target(Executor& executor, const Recording& recording, std::size_t index);

}  // namespace streamcheck
