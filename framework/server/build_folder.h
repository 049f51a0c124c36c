// `make check` and `meson test` leave an install in the build folder, below tmp_install.
#pragma once

#include <filesystem>
#include <optional>

namespace streamcheck {

// The pg_config of the install that is staged in or above this folder, or nothing if it is no build
// folder. Throws CannotTest, with the command that helps, if that install is missing or stale.
std::optional<std::filesystem::path> staged_pg_config(const std::filesystem::path& folder);

bool is_staged(const std::filesystem::path& pg_config);

}  // namespace streamcheck
