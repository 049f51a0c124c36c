// How the search of a patch divides its time among the targets.
#pragma once

#include "framework/engine/search/line_yield.h"
#include "framework/engine/search/patch_reach.h"

namespace streamcheck {

class TimeShares {
 public:
  TimeShares(const PatchReach& reach, LineYield& yield) : reach_(reach), yield_(yield) {}

  void note_a_rare_case(const Target& target) { ++targets_[target.name].rare_cases_run; }
  void note_a_case(const Target& target, double gain, double seconds);

  // One for each target, and at most 1 in all. A target far from the patch has none.
  std::vector<double> of(const Targets& targets);

 private:
  struct OfTarget {
    std::size_t rare_cases_run = 0;
    // Both fade, so that their ratio is what the target has gained lately.
    double gains = 0;
    double seconds = 0;
  };

  bool is_owed_a_first_look(const Target& target);
  [[nodiscard]] double chance_to_be_first(const Target& target) const;
  double promise_of(const Target& target);

  const PatchReach& reach_;
  LineYield& yield_;
  std::map<std::string, OfTarget> targets_;
};

}  // namespace streamcheck
