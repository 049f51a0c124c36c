#pragma once

#include <optional>

#include "framework/model/patch.h"
#include "framework/server/install.h"

namespace streamcheck {

// Finds a diff's changes in the server and its libraries. Throws CannotTest if those have no line
// tables or lack the patch, or if the baseline has it.
Patch locate_patch(const std::vector<PatchedFile>& diff, const Install& tested,
                   const std::optional<Install>& baseline, bool with_breakages);

}  // namespace streamcheck
