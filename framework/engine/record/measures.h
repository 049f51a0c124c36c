#pragma once

#include "framework/model/outcomes/outcome.h"
#include "framework/model/summaries/profile.h"

namespace streamcheck {

// Of the two runs without faults. Empty unless both got to their end.
Profile profile_of(const Execution& execution);

}  // namespace streamcheck
