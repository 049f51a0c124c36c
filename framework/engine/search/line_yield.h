// How many of a search's runs have had a changed line, and which further ones are worth their time.
#pragma once

#include <mutex>

#include "framework/engine/search/line_odds.h"
#include "framework/model/cases/target.h"
#include "framework/model/summaries/summary.h"
#include "framework/model/verdicts/sourced_case.h"

namespace streamcheck {

// All workers call it at once.
class LineYield {
 public:
  struct Share {
    Number all = 0;
    Number with_a_line = 0;

    // It begins at 1.
    [[nodiscard]] double guess() const {
      return static_cast<double>(with_a_line + 1) / static_cast<double>(all + 1);
    }
  };

  // Without `sees_all_changes`, a run may have met the patch unseen, so none is passed over.
  explicit LineYield(bool sees_all_changes) : sees_all_changes_(sees_all_changes) {}

  // One that has run a changed line.
  void take_example(const Target& target, const std::string& io_method);
  void take(const SourcedCase& sourced, const Execution& execution);

  bool has_run_a_line(const Target& target);
  Share cases_of(const Target& target);
  // Those that were not made from another.
  Share drawn_cases_of(const Target& target);
  // Many of its cases, or many variations in all targets, have run under it without a changed line.
  bool is_in_vain(const Target& target, const std::string& io_method);
  // The first of these under which a changed line has run, or else the first.
  std::string usual_method(const std::vector<std::string>& methods);
  // In a target that has run a changed line.
  bool has_had_a_fault_under(const std::string& io_method);

  bool only_errors_reach_a_line();

  bool is_too_low();
  // While it is too low, only the likeliest cases and plans are. A few runs are left for the other
  // plans, since the retry after a failure often has no way back to a rare line.
  bool is_worth_a_run(const SourcedCase& sourced);

 private:
  struct OfTarget {
    bool runs_a_line = false;
    Share cases;
    Share drawn_cases;
    std::map<std::string, Share> by_method;
    LineOdds if_drawn;
    LineOdds if_varied;
    std::array<LineOdds, 2> if_planned;  // by whether the case runs a line without the plan
  };

  std::pair<LineOdds&, Features> odds_and_features(const SourcedCase& sourced);

  bool sees_all_changes_;
  std::mutex mutex_;
  std::map<std::string, OfTarget> targets_;
  Counts fired_;  // by kind and by I/O method, in targets that have run a changed line
  std::set<std::string> methods_with_a_line_;
  std::map<std::string, Share> varied_by_method_;  // in targets that have run one
  Share runs_;
  Number misses_of_plans_ = 0;
  bool has_a_line_without_an_error_ = false;
};

}  // namespace streamcheck
