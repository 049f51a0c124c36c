#pragma once

#include "framework/engine/search/search.h"

namespace streamcheck {

// One thread of a search, with servers of its own. It takes a case through the stages.
class Search::Worker {
 public:
  explicit Worker(Search& search) : search_(search), executor_(search.servers_) {}

  void run(CaseSource& source);
  void shrink_and_confirm(Finding finding, const Target& target);

  Executor& executor() { return executor_; }

 private:
  const SideChoice& sides_of(const Target& target);
  JudgedCase run_case(const SourcedCase& sourced, const Target& target);
  JudgedCase execute_and_judge(const Case& tested, const Target& target,
                               std::chrono::milliseconds hang_timeout);

  Search& search_;
  Executor executor_;
};

}  // namespace streamcheck
