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

// Unless it `goes_by_time`, its text does not depend on the machine's speed.
FittedTarget fitted_target(Executor& executor, const Recording& recording, std::size_t index,
                           bool goes_by_time);

// Tests of an index seldom leave dead rows for it. This one vacuums the statement's first table in
// its place, and has a text only if that runs one of `wanted`.
FittedTarget vacuum_target(Executor& executor, const Recording& recording, std::size_t index,
                           const CodePoints& wanted);

}  // namespace streamcheck
