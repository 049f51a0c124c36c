// The PostgreSQL tree that an install was built from, where it is still on this machine.
#pragma once

#include <optional>

#include "framework/server/install.h"

namespace streamcheck {

std::filesystem::path pgxs_folder_of(const Install& install);

std::optional<std::filesystem::path> source_tree_of(const Install& install);

// The one that was checked out when the server was installed, or nothing if git cannot tell.
std::string commit_of(const Install& install);

// "NAME at commit ID" for a module that was built from `source`, if that is in another repository.
std::string extension_built_from(const std::filesystem::path& source,
                                 const std::filesystem::path& module, const Install& install);

}  // namespace streamcheck
