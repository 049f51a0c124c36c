// What a command should have tried and did not, and the verdict that follows.
#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

std::vector<Gap> gaps_of(const Summary& summary, const TargetTally& target);
std::vector<Gap> gaps_of(const Summary& summary);

enum class Conclusion { pass, incomplete, fail };
Conclusion conclusion_of(const Summary& summary);
const char* name_of(Conclusion conclusion);

}  // namespace streamcheck
