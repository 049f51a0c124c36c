// How the search of a patch divides its time among the targets.
#pragma once

#include "framework/engine/search/line_yield.h"
#include "framework/engine/search/patch_reach.h"
#include "framework/engine/search/recent_share.h"

namespace streamcheck {

class TimeShares {
 public:
  TimeShares(const PatchReach& reach, LineYield& yield);

  void note_a_rare_case(const Target& target) { ++targets_[target.name].rare_cases_run; }
  void note_a_case(const Target& target, double gain, Number runs, Number runs_with_a_line,
                   double seconds);

  // One for each target, and at most 1 in all. A target far from the patch has none.
  std::vector<double> of(const Targets& targets);

 private:
  struct OfTarget {
    std::size_t rare_cases_run = 0;
    RecentShare share;  // since its first changed line
    // These fade, so that their ratios tell how the target has done lately.
    double gains = 0;
    double runs_with_a_line = 0;
    double seconds = 0;
  };

  // To a changed line. One that was met by chance is no reason to stop looking.
  enum class Way { none, by_chance, sure };

  Way best_way_among(const Targets& targets);
  [[nodiscard]] double share_for_exploring(Way way, bool has_a_first_look_left) const;
  // Sets `total` to the part of the time that is for exploring.
  std::vector<double> exploring_shares(const Targets& targets, Way way, double& total);
  // `entered` is how many targets have entered a changed function.
  bool is_owed_a_first_look(const Target& target, Number entered);
  [[nodiscard]] double chance_to_be_first(const Target& target, Number entered) const;
  double promise_of(const Target& target);

  const PatchReach& reach_;
  LineYield& yield_;
  bool is_in_the_server_;  // and not only in an extension
  std::map<std::string, OfTarget> targets_;
};

}  // namespace streamcheck
