// The patch's part of each report. All of these need a summary that has a patch.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "framework/model/summaries/summary.h"

namespace streamcheck {

std::string lines_sentence(const Summary& summary);
std::string patch_text(const Summary& summary);
std::string patch_html(const Summary& summary);
nlohmann::ordered_json patch_json(const Summary& summary);

}  // namespace streamcheck
