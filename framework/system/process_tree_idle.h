#pragma once

#include <sys/types.h>

#include <ctime>
#include <map>

#include "framework/system/descriptor.h"

namespace streamcheck {

// Tells whether a process and all its children sleep at one and the same moment. Then none of them
// does anything more until a timer or an outsider wakes it.
class ProcessTreeIdle {
 public:
  explicit ProcessTreeIdle(pid_t parent);

  bool is_idle();

 private:
  pid_t parent_;
  Descriptor children_;
  std::map<pid_t, Descriptor> status_files_;
};

}  // namespace streamcheck
