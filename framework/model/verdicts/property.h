#pragma once

#include <string>
#include <vector>

#include "framework/model/cases/target.h"
#include "framework/model/outcomes/outcome.h"
#include "framework/model/verdicts/verdict.h"

namespace streamcheck {

struct Property {
  std::string name;
  std::string promise;
  Verdict (*judge)(const Execution&) = nullptr;

  // The parts that need no case and no second side, which is all that `exec` has: one real stream's
  // trace, and a run's crash or hang and warnings.
  Verdict (*judge_stream)(const StreamTrace&) = nullptr;
  Verdict (*judge_health)(const Run&) = nullptr;

  // Then it has nothing to add when only the faults of a case change.
  bool judges_clean_runs_only = false;
  // Must some case of this target let it judge? Without this function, for every target.
  bool (*is_due)(const Target&, const SideChoice&) = nullptr;
};

using Properties = std::vector<Property>;

}  // namespace streamcheck
