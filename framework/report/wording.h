// What every form of report says in the same words.
#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// "FAIL", "KNOWN" or "SHARED".
const char* label_of(const Summary& summary, const Finding& finding);
// Empty for a new finding.
std::string why_tolerated(const Finding& finding);

// What was expected, what happened and what to type next.
std::string finding_text(const Summary& summary, const Finding& finding);

std::string replay_command_of(const Summary& summary, const Finding& finding);

// "ok", "known bug", "shared", "incomplete", "given up", "not run", "FAIL", or "skipped: " and the
// reason.
std::string verdict_of(const Summary& summary, const TargetTally& target);

// The summary's own notes, and what else a reader should know about the run.
std::vector<std::string> notes_of(const Summary& summary);

Counts excused_in(const Summary& summary);

struct GapGroup {
  std::string cause;
  std::string remedy;
  std::vector<Gap> gaps;
};
std::vector<GapGroup> grouped_gaps(const Summary& summary);

// A few lines for each cause, however many gaps it has.
std::string gaps_text(const Summary& summary);

// The last line of the report.
std::string verdict_line(const Summary& summary);

}  // namespace streamcheck
