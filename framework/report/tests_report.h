// What became of the user's tests. These need a summary that has some.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "framework/model/summaries/summary.h"

namespace streamcheck {

std::string tests_text(const Summary& summary);
nlohmann::ordered_json tests_json(const TestsUsed& tests);

}  // namespace streamcheck
