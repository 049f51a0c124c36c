#include "framework/patch/file_role.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

namespace streamcheck {

bool is_c_file(const std::string& path) {
  static const std::set<std::string> endings{".c", ".h", ".cpp", ".cc", ".hpp"};
  return endings.contains(std::filesystem::path(path).extension());
}

FileRole role_of_file(const std::string& path) {
  constexpr std::array folders_aside{"/doc/",
                                     "/docs/",
                                     "/test/",
                                     "/tests/",
                                     "/t/",
                                     "/expected/",
                                     "/specs/",
                                     "/po/",
                                     "/src/bin/",
                                     "/src/interfaces/",
                                     "/fe_utils/",
                                     "/src/tools/",
                                     "/src/tutorial/",
                                     "/src/makefiles/",
                                     "/config/",
                                     "/data/",
                                     "/src/template/",
                                     "/."};
  static const std::set<std::string> endings_aside{"",    ".md", ".sgml", ".rst",  ".build", ".mk",
                                                   ".ac", ".m4", ".yml",  ".yaml", ".out"};
  const std::filesystem::path file = std::filesystem::path("/" + path).lexically_normal();
  const auto is_in = [&](const char* folder) {
    return file.string().find(folder) != std::string::npos;
  };
  if (std::ranges::any_of(folders_aside, is_in)) return FileRole::aside;
  if (is_c_file(path)) return FileRole::c_source;
  // An extension's script has its version in its name, and a regression test has not.
  const bool is_a_test = is_in("/sql/") && !is_in("--");
  const bool is_prose_or_build = endings_aside.contains(file.extension()) || is_in("/README") ||
                                 is_in("Makefile") || is_in("/meson") || is_in("/META.");
  return is_a_test || is_prose_or_build ? FileRole::aside : FileRole::other_source;
}

}  // namespace streamcheck
