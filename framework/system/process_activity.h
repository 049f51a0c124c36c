#pragma once

#include <sys/types.h>

#include "framework/system/stopwatch.h"

namespace streamcheck {

struct ProcessActivity {
  Seconds cpu{};           // used so far
  bool all_asleep = true;  // none runs, waits for a core or a disk, or is stopped
};

// Of a process and its children, those that have ended included.
ProcessActivity activity_of_family(pid_t parent);

}  // namespace streamcheck
