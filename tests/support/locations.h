#pragma once

#include <filesystem>
#include <string>

namespace streamcheck {

// A file of the checkout, such as "tests/samples/case-format-1.toml".
std::filesystem::path source_path(const std::string& relative);

// A file of the build tree, such as "bin/streamcheck".
std::filesystem::path build_path(const std::string& relative);

// The value of -DSTREAMCHECK_PG; empty for the default server.
std::string chosen_pg();

}  // namespace streamcheck
