#pragma once

#include <nlohmann/json_fwd.hpp>

#include "framework/model/summaries/summary.h"

namespace streamcheck {

nlohmann::ordered_json builds_json(const BuildName& server, const BuildName& baseline);

std::string json_report(const Summary& summary);

// Indented, with a final newline. A server's message may hold bytes that are not UTF-8.
std::string json_text(const nlohmann::ordered_json& value);

}  // namespace streamcheck
