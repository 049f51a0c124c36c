// What every form of report says in the same words.
#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// What was expected, what happened and what to type next.
std::string finding_text(const Summary& summary, const Finding& finding);

std::string replay_command_of(const Summary& summary, const Finding& finding);

// "ok", "known bug", "FAIL", or "skipped: " and the reason.
std::string verdict_of(const Summary& summary, const TargetTally& target);

// The summary's own notes, and what else a reader should know about the run.
std::vector<std::string> notes_of(const Summary& summary);

Counts excused_in(const Summary& summary);

// The last line of the report.
std::string verdict_line(const Summary& summary);

}  // namespace streamcheck
