#pragma once

#include "framework/model/property.h"
#include "framework/model/target.h"

namespace streamcheck {

std::string terminal_listing(const std::vector<Target>& targets,
                             const std::vector<Property>& properties);
std::string json_listing(const std::vector<Target>& targets,
                         const std::vector<Property>& properties);

}  // namespace streamcheck
