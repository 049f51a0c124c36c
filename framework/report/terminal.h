#pragma once

#include "framework/model/summary.h"

namespace streamcheck {

// The findings, a table of targets, and the verdict.
std::string terminal_report(const Summary& summary);

// What was expected, what happened and what to type next.
std::string finding_text(const Summary& summary, const Finding& finding);

std::string replay_command_of(const Summary& summary, const Finding& finding);

// "ok", "known bug", "FAIL", or "skipped: " and the reason.
std::string verdict_of(const Summary& summary, const TargetTally& target);

// The summary's own notes, and what else a reader should know about the run.
std::vector<std::string> notes_of(const Summary& summary);
std::string notes_text(const std::vector<std::string>& notes);
Counts excused_in(const Summary& summary);

// The last line of the report.
std::string verdict_line(const Summary& summary);

}  // namespace streamcheck
