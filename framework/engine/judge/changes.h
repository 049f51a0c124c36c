// What a patch has changed, by one case that is run on both builds.
#pragma once

#include "framework/engine/judge/judge.h"

namespace streamcheck {

// Of the failures that the baseline would have with the builds swapped, and the build under test
// does not have. A baseline that only does more work is among them, so each must be confirmed.
std::set<std::string> suspected_fixes(const Judge& judge, Execution execution,
                                      const Judgement& judgement);

// Marks the failures that the baseline has when it is judged by itself.
void mark_unchanged(Judgement& judgement, const Judgement& of_baseline);

// Takes in what only shows when each build is judged by itself: a bug that both have, and one that
// is fixed.
void add_what_shows_alone(Judgement& judgement, const Judgement& of_tested,
                          const Judgement& of_baseline);

}  // namespace streamcheck
