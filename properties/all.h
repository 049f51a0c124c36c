#pragma once

#include "framework/model/verdicts/property.h"

namespace streamcheck {

const std::vector<Property>& all_properties();

}  // namespace streamcheck
