// The tests that a patch already has. The line tables say where its source is.
#pragma once

#include "framework/model/patch.h"
#include "framework/workloads/test_suite.h"

namespace streamcheck {

struct NearbyTests {
  // Those with a script that the diff touches, those of the changed modules, and the core suite.
  std::vector<TestSuite> suites;
  // A module that has TAP or isolation tests, or nothing.
  std::filesystem::path module_for_exec;
};

NearbyTests tests_near(const Patch& patch);

}  // namespace streamcheck
