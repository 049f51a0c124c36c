#pragma once

#include <filesystem>

#include "framework/model/patch.h"

namespace streamcheck {

// Finds the files' changed lines in the server and its libraries. Throws CannotTest if those have
// no line tables, or were plainly built from something else.
Patch locate_patch(const std::vector<PatchedFile>& files, const std::filesystem::path& server,
                   const std::filesystem::path& library_folder, bool with_breakages);

}  // namespace streamcheck
