// What a search has learnt about reaching a patch: which targets to give time, and which cases to
// vary. A case is kept if it is the first to reach a basic block in or around a changed function,
// or to run a changed line with one of its traits. It is varied the more, the fewer runs have
// reached its blocks, and the nearer those are to a changed line that has not run.
#pragma once

#include <memory>
#include <mutex>

#include "framework/engine/search/line_yield.h"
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

  LineYield& yield() { return yield_; }

  // One for each target, and at most 1 in all. A target far from the patch has none.
  std::vector<double> shares_of_time(const Targets& targets);
  // Otherwise nothing says how near it is to the patch.
  bool has_finished_its_example(const Target& target);
  bool has_run_its_example(const Target& target);
  bool has_lines_left();
  bool has_entered_a_changed_function() { return has_entered(points_run()); }
  CodePoints points_run();
  bool has_run_a_line(const Target& target);
  // Faults may lead a case to a line that it does not run without them.
  bool is_worth_faults(const Execution& execution);

  // It ran a changed line, and was the last of its target to reach a new basic block.
  bool has_come_further(const Case& tested);

  bool has_parents(const Target& target);
  // Null if the target has kept no case.
  std::shared_ptr<const Parent> next_parent(const Target& target);
  std::vector<Case> kept_cases(const Target& target);

 private:
  struct Kept {
    std::shared_ptr<const Parent> parent;
    CodePoints points;
    bool runs_a_line = false;
    double seconds = 0;
    Number times_varied = 0;
  };
  struct OfTarget {
    CodePoints points;
    bool has_run_its_example = false;
    bool has_finished_its_example = false;
    bool runs_a_line = false;
    std::size_t rare_cases_run = 0;
    // Both fade, so that their ratio is what the target has gained lately.
    double gains = 0;
    double seconds = 0;
    std::vector<Kept> kept;
    Case last_to_come_further;
  };
  struct AtPoint {
    Number runs = 0;
    int targets = 0;
    Traits traits;
  };

  [[nodiscard]] double closeness_of(const OfTarget& of_target) const;
  [[nodiscard]] bool has_entered(const CodePoints& points) const;
  bool is_owed_a_first_look(const Target& target, const OfTarget& of_target);
  void note_points(const CodePoints& points, OfTarget& of_target);
  void measure_distances();
  void keep(const JudgedCase& judged, CodePoints points, OfTarget& of_target);
  [[nodiscard]] double weight_of(CodePoint point) const;
  [[nodiscard]] double promise_of(const Kept& kept) const;
  [[nodiscard]] double nearness_of(const OfTarget& of_target) const;

  const Patch& patch_;
  bool is_in_the_server_;  // and not only in modules
  LineYield yield_;
  std::mutex mutex_;
  std::map<std::string, OfTarget> targets_;
  std::map<CodePoint, AtPoint> points_;  // that have run
  // In blocks, to the nearest line that has not run or, if none is left, to any.
  std::map<CodePoint, int> distances_;
  bool has_lines_left_ = true;
  Number near_misses_ = 0;
  bool a_clean_run_has_a_line_ = false;
};

}  // namespace streamcheck
