// A finding's two sides as blocks against time, in SVG.
#pragma once

#include "framework/model/outcomes/timeline.h"

namespace streamcheck {

// Both sides have the same scales. Empty if neither has touched a block.
std::string timeline_pictures(const Timeline& timeline, const std::string& legacy_name,
                              const std::string& streamified_name);

}  // namespace streamcheck
