// What a command should have tried and did not, and the verdict that follows.
#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// Without those that are waived. With a patch, only what is about the patch is a gap.
std::vector<Gap> gaps_of(const Summary& summary, const TargetTally& target);
std::vector<Gap> gaps_of(const Summary& summary);
std::vector<Gap> waived_gaps_of(const Summary& summary);

// The signatures and keys that name neither a finding nor a gap.
std::vector<std::string> unmatched_waivers(const Summary& summary);

// Its own states and those of a stream, under any I/O method.
std::vector<std::string> states_never_reached(const TargetTally& target);

// Why the command did not test what it was asked to, if it did not.
std::optional<Problem> why_untested(const Summary& summary);

enum class Conclusion { pass, incomplete, untested, fail };
Conclusion conclusion_of(const Summary& summary);
const char* name_of(Conclusion conclusion);

}  // namespace streamcheck
