#include "tests/support/locations.h"

#include "build_paths.h"

namespace streamcheck {

std::filesystem::path source_path(const std::string& relative) {
  return std::filesystem::path(build_paths::source) / relative;
}

std::filesystem::path build_path(const std::string& relative) {
  return std::filesystem::path(build_paths::binary) / relative;
}

std::string chosen_pg() {
  return build_paths::pg;
}

}  // namespace streamcheck
