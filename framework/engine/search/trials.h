// One case on its way from a suspect to a finding: it is run, controlled, compared with the
// baseline, and repeated.
#pragma once

#include "framework/engine/execute/executor.h"
#include "framework/engine/judge/judge.h"
#include "framework/model/verdicts/sourced_case.h"

namespace streamcheck {

// A failure that shows in half of all tries is missed by this many once in a thousand times.
inline constexpr int most_tries = 10;

inline bool is_a_hang(const Failure& failure) {
  return failure.signature.ends_with("/hang");
}

class Trials {
 public:
  Trials(Executor& executor, const Judge& judge) : executor_(executor), judge_(judge) {}

  // Where something differs, the controls are run too, until they have explained it.
  JudgedCase execute_and_judge(const SourcedCase& sourced, const Target& target, const Sides& sides,
                               const RunOptions& options);

  // Runs the case again on each build by itself, as far as that can tell what is new or fixed.
  void compare_builds(JudgedCase& judged, const Target& target, Seconds statement_limit,
                      bool looks_for_fixes);

  // Runs the case again on fresh clusters. Each of those failures becomes new, unchanged or
  // unstable. `tries` is how often the case has been run, and it has failed only the last time.
  void confirm(JudgedCase& judged, const std::set<std::string>& suspects, const Target& target,
               Seconds statement_limit, int tries);

 private:
  void apply_controls(JudgedCase& judged, const Target& target, const RunOptions& options);
  Judgement judged_alone(const Judge& judge, const Execution& execution, ReusedCluster& cluster);

  Executor& executor_;
  const Judge& judge_;
};

}  // namespace streamcheck
