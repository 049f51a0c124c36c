// Two builds of master have the same version, so a build is also named by its place and its id.
#pragma once

#include <string>

namespace streamcheck {

inline constexpr std::size_t id_digits = 12;  // that a message shows

struct BuildName {
  std::string version;
  std::string path;  // the install's prefix; empty in a campaign of an earlier release
  std::string id;
  bool has_assertions = false;
  std::string commit;  // if it is known

  [[nodiscard]] std::string text() const {
    return path.empty() ? version : version + " in " + path + ", build " + id.substr(0, id_digits);
  }

  // A stored id may be the server's alone, which the id of a whole install ends with.
  [[nodiscard]] bool has_id(const std::string& stored) const { return id.ends_with(stored); }

  bool operator==(const BuildName&) const = default;
};

}  // namespace streamcheck
