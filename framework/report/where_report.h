// Where in the source a finding is.
#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// "f() at src/backend/x.c:12", and whether the patch changes that line or that function.
std::string frame_text(const Summary& summary, const Frame& frame);

std::vector<std::string> place_sentences(const Summary& summary, const Finding& bug);

// A line for each frame, or nothing. Without --verbose it ends soon after the patch's last.
std::string backtrace_text(const Summary& summary, const Finding& bug, const std::string& indent);

// One line, in the patch if the finding has a place there. Empty if it has none at all.
std::string likeliest_place(const Summary& summary, const Finding& bug);

}  // namespace streamcheck
