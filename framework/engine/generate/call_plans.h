// Plans of faults that are aimed at the other calls that a case's clean run has listed.
#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/summaries/summary.h"

namespace streamcheck {

struct CallPlanWishes {
  Number count = 0;
  bool has_every_kind = false;          // whose site the run has called, however small `count` is
  std::vector<Entries> plans_of_reads;  // of which some get a second fault, in their clean-up
};

// The calls that follow a changed line come first.
std::vector<Entries> call_plans(const Execution& execution, const Target& target,
                                const CallPlanWishes& wishes);

// Each call in each way, for --sweep. A place with very many calls is sampled evenly.
Entries every_call_fault(const Execution& execution, const Target& target);

}  // namespace streamcheck
