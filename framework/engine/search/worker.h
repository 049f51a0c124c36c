#pragma once

#include "framework/engine/search/search.h"
#include "framework/engine/search/trials.h"

namespace streamcheck {

// One thread of a search, with servers of its own. It takes a case through the stages.
class Search::Worker {
 public:
  Worker(Search& search, int number)
      : search_(search),
        number_(number),
        executor_(search.servers_),
        trials_(executor_, search.judge_) {}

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
  // A saved failure that depends on timing may take several tries to show. Gives their number.
  int try_until_it_fails(const SourcedCase& sourced, JudgedCase& judged, const Target& target,
                         const Sides& sides);
  std::set<std::string> suspects_in(const Judgement& judgement, bool is_replayed);
  bool may_show_a_fix(const SourcedCase& sourced, const JudgedCase& judged);

  Search& search_;
  int number_;
  Executor executor_;
  Trials trials_;
  std::map<std::string, int> fixes_tried_;  // by signature
};

}  // namespace streamcheck
