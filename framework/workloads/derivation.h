// From a user's tests to SQL targets:
//
//   scripts ─record─▶ statements ─choose─▶ those that matter ─cut─▶ workloads ─fit─▶ targets
#pragma once

#include "framework/workloads/fitting.h"
#include "framework/workloads/statement_choice.h"

namespace streamcheck {

struct DerivationOptions {
  TimeBudget time_to_record;
  ChoiceLimits limits;
  int jobs = 1;
  bool goes_by_time = false;  // in choosing how large tables may become
  bool records_all = false;   // also a suite whose code has no changed line left to run
};

struct Derivation {
  std::vector<FittedTarget> targets;  // by name
  TestsUsed used;
};

Derivation derive_targets(const std::vector<TestSuite>& suites, const Servers& servers,
                          const DerivationOptions& options, const Announce& announce);

}  // namespace streamcheck
