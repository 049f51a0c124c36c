#pragma once

#include "framework/model/target.h"

namespace streamcheck {

const std::vector<Target>& all_targets();

}  // namespace streamcheck
