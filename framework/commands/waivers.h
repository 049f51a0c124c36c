#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

// Each is a signature, or a file in which every line has a signature and its reason.
std::vector<Waiver> chosen_waivers(const std::vector<std::string>& given);

}  // namespace streamcheck
