// What a search has learnt about reaching a patch: which targets to give time, and which cases to
// vary. A case is kept if it is the first to reach a basic block in or around a changed function,
// or to run a changed line with one of its traits, or in far less time than slow ones. It is varied
// the more, the fewer runs have reached its blocks, and the nearer those are to a changed line that
// has not run.
#pragma once

#include <memory>
#include <mutex>

#include "framework/engine/search/time_shares.h"
#include "framework/engine/search/traits.h"
#include "framework/model/cases/target.h"
#include "framework/model/verdicts/judgement.h"
#include "framework/model/verdicts/sourced_case.h"

namespace streamcheck {

// All workers call it at once.
class PatchGuide {
 public:
  struct Parent {
    Case tested;  // with its faults and actors only if its clean run ran no changed line
    std::vector<TraceRecord> visits;  // at which to aim events
  };

  explicit PatchGuide(const Patch& patch);

  void take_example(const Target& target, const SideChoice& choice);
  void take(const Target& target, const SourcedCase& sourced, const JudgedCase& judged);

  [[nodiscard]] const Patch& patch() const { return patch_; }
  LineYield& yield() { return yield_; }

  std::vector<double> shares_of_time(const Targets& targets);
  // Otherwise nothing says how near it is to the patch.
  bool has_finished_its_example(const Target& target);
  bool has_run_its_example(const Target& target);
  bool has_lines_left();
  // An example has entered a changed function, or the patch is to code that a target is made for.
  bool may_soon_reach_the_patch();
  CodePoints points_run();
  // Faults may lead a case to a line that it does not run without them.
  bool is_worth_faults(const Target& target, const Execution& execution);

  // It ran a changed line, and was the last of its target to reach a new basic block.
  bool has_come_further(const Case& tested);

  bool has_parents(const Target& target);
  // Null if the target has kept no case.
  std::shared_ptr<const Parent> next_parent(const Target& target);
  // The cheapest that runs a changed line, or null if the example does so or none does.
  std::shared_ptr<const Parent> stand_in_for_the_example(const Target& target);
  // The cheapest that runs a changed line, if even that is slow, or fails and has faults to spare.
  std::shared_ptr<const Parent> parent_to_trim(const Target& target);
  std::vector<Case> kept_cases(const Target& target);

 private:
  struct Kept {
    std::shared_ptr<const Parent> parent;
    CodePoints points;
    bool runs_a_line = false;
    bool fails = false;  // as a fault makes its statement do
    double seconds = 0;
    RecentShare share_of_children;  // their plans of faults included
    Number times_varied = 0;
  };
  struct OfTarget {
    bool has_run_its_example = false;
    bool has_finished_its_example = false;
    bool example_runs_a_line = false;
    std::vector<Kept> kept;
    Case last_to_come_further;
  };

  static const Kept* cheapest_with_a_line(const OfTarget& of_target);
  static bool is_a_better_way(const OfTarget& of_target, const SourcedCase& sourced,
                              const JudgedCase& judged);
  void keep(const Target& target, const JudgedCase& judged, CodePoints points,
            const RecentShare& inherited);
  void add(Kept added, std::vector<Kept>& kept) const;
  [[nodiscard]] double promise_of(const Kept& kept) const;

  const Patch& patch_;
  LineYield yield_;
  std::mutex mutex_;
  PatchReach reach_;
  TimeShares shares_;
  std::map<std::string, OfTarget> targets_;
  std::map<CodePoint, Traits> traits_;  // with which each has run
  Number near_misses_ = 0;
  bool a_clean_run_has_a_line_ = false;
  bool has_a_target_made_for_it_ = false;
};

}  // namespace streamcheck
