#pragma once

#include <memory>
#include <mutex>

#include "framework/engine/search/traits.h"
#include "framework/model/cases/target.h"
#include "framework/model/patch.h"
#include "framework/model/verdicts/judgement.h"

namespace streamcheck {

// What a search has found worth running again on broken code. Of a target's cases that ran a point
// of the patch, those are its rare ones, and the first with each state, setting, step and fault.
class CoveringCases {
 public:
  using Shared = std::shared_ptr<const Case>;
  struct Reaching {
    const Target* target;
    std::vector<Shared> cases;  // the most promising first
    bool is_diverted = false;   // a case of the target went the way that the breakage cuts off
    // None went the other way. This is surer, since both ways may lead to the same place.
    bool is_always_diverted = false;
  };

  // `execution` has all points that its clean runs reached, unless it reuses those.
  void add(const Target& target, const Execution& execution, bool is_rare);
  // No worker is running.
  [[nodiscard]] std::vector<Reaching> for_breakage(const Breakage& breakage) const;

 private:
  struct AtPoint {
    Number visits = 0;
    Traits traits;
    std::vector<Shared> rare_cases;
    std::vector<Shared> other_cases;
  };
  struct OfTarget {
    const Target* target;
    std::map<CodePoint, AtPoint> points;
  };

  std::mutex mutex_;
  std::map<std::string, OfTarget> targets_;
};

}  // namespace streamcheck
