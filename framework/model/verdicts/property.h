#pragma once

#include <string>
#include <vector>

#include "framework/model/outcomes/outcome.h"
#include "framework/model/verdicts/verdict.h"

namespace streamcheck {

struct Property {
  std::string name;
  std::string promise;
  Verdict (*judge)(const Execution&) = nullptr;

  // The parts that need no case and no second side, which is all that `exec` has: one real stream's
  // trace, and a run's loss and warnings.
  Verdict (*judge_stream)(const StreamTrace&) = nullptr;
  Verdict (*judge_health)(const Run&) = nullptr;
};

using Properties = std::vector<Property>;

}  // namespace streamcheck
