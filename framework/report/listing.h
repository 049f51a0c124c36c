#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/verdicts/property.h"

namespace streamcheck {

std::string terminal_listing(const std::vector<Target>& targets,
                             const std::vector<Property>& properties);
std::string json_listing(const std::vector<Target>& targets,
                         const std::vector<Property>& properties);

}  // namespace streamcheck
