#pragma once

#include "framework/engine/search/search.h"

namespace streamcheck {

// One thread of a search, with servers of its own. It takes a case through the stages.
class Search::Worker {
 public:
  Worker(Search& search, int number)
      : search_(search), number_(number), executor_(search.servers_) {}

  void run(CaseSource& source);
  void shrink_and_confirm(Finding finding, const Target& target);
  // Gives null if the target is skipped or broken.
  const SideChoice* sides_of(const Target& target);

  Executor& executor() { return executor_; }

 private:
  // Gives false if the target cannot go on.
  bool run_batch(Batch& batch);
  JudgedCase run_case(const SourcedCase& sourced, const Target& target, const Sides& sides);
  JudgedCase run_broken_case(const SourcedCase& sourced, const Batch& batch, const Sides& sides);
  JudgedCase execute_and_judge(const SourcedCase& sourced, const Target& target, const Sides& sides,
                               const RunOptions& options);
  // Runs the case again on each build by itself, as far as that can tell what is new or fixed.
  void compare_builds(JudgedCase& judged, const Target& target, Seconds statement_limit,
                      bool looks_for_fixes);
  bool may_show_a_fix(const SourcedCase& sourced, const JudgedCase& judged);

  Search& search_;
  int number_;
  Executor executor_;
  std::map<std::string, int> fixes_tried_;  // by signature
};

}  // namespace streamcheck
