#pragma once

#include "framework/model/cases/target.h"

namespace streamcheck {

const std::vector<Target>& all_targets();

}  // namespace streamcheck
