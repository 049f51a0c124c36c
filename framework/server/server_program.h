// What the file `postgres` says about how it was built.
#pragma once

#include <filesystem>
#include <string>

namespace streamcheck {

// The linker's, or else a hash of the file.
std::string build_id_of(const std::filesystem::path& program);

// By the names that gcc and clang give to private functions then. False for a stripped program.
bool has_link_time_symbols(const std::filesystem::path& program);

}  // namespace streamcheck
