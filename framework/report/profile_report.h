// How the two sides did their work, side by side.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// For the targets that reach the patch. Without a patch, the rows that have changed against a
// baseline, or all with --verbose. Empty if there is none.
std::string profile_text(const Summary& summary);

bool has_the_profile_changed(const Summary& summary);
// Its greatest changes.
std::string profile_sentence(const Summary& summary);

nlohmann::ordered_json profile_json(const Summary& summary);

}  // namespace streamcheck
