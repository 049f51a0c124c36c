// What every form of report says in the same words.
#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

std::string counted(Number count, const std::string& noun);

// These take the findings of bugs_of().
// "FAIL", "FIXED", "WAIVED", "KNOWN" or "UNCHANGED".
const char* label_of(const Summary& summary, const Finding& bug);
// With its target, its property and, against a baseline, what has changed.
std::string heading_of(const Summary& summary, const Finding& bug);
// Whether it is known or waived, and what the baseline does. Empty if there is nothing to say.
std::string standing_of(const Summary& summary, const Finding& bug);
std::string other_signatures_of(const Finding& bug);
// Of its smallest case in a campaign, and otherwise of the case in which it was found.
Failure::Tries tries_of(const Finding& bug);

// What was expected, what happened and what to type next.
std::string finding_text(const Summary& summary, const Finding& bug);

std::string replay_command_of(const Summary& summary, const Finding& bug);

// A line for the build under test, and one for the baseline.
std::string builds_text(const BuildName& server, const BuildName& baseline);

// "ok", "known bug", "unchanged", "waived", "incomplete", "given up", "not run", "FAIL", or
// "skipped: " and the reason.
std::string verdict_of(const Summary& summary, const TargetTally& target);

std::vector<std::string> notes_on_waivers(const Summary& summary);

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

// Such as "FAIL: 1 new finding, 2 known bugs aside".
std::string verdict_text(const Summary& summary);

// The last line of the report.
std::string verdict_line(const Summary& summary);

}  // namespace streamcheck
