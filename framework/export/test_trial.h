// Runs an exported test as its reader would: on a server without our libraries.
#pragma once

#include "framework/server/server_environment.h"

namespace streamcheck {

struct TestTrial {
  enum Result { passes, fails, cannot_run };

  Result result = cannot_run;
  std::string reason;  // why it cannot
};

TestTrial try_tap_test(const std::string& test, const ServerEnvironment& environment);

// From what a test has printed, and its exit status.
TestTrial trial_from(const Finished& test);

}  // namespace streamcheck
