// Two builds of master have the same version, so a build is also named by its place and its id.
#pragma once

#include <string>

namespace streamcheck {

struct BuildName {
  std::string version;
  std::string path;  // the install's prefix; empty in a campaign of an earlier release
  std::string id;
  bool has_assertions = false;

  [[nodiscard]] std::string text() const {
    constexpr std::size_t id_digits = 12;
    return path.empty() ? version : version + " in " + path + ", build " + id.substr(0, id_digits);
  }

  bool operator==(const BuildName&) const = default;
};

}  // namespace streamcheck
