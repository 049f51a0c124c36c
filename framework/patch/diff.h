// Reads unified diffs, as `git diff`, `git show`, `git format-patch` and `diff -u` write them.
#pragma once

#include <map>

#include "framework/model/patch.h"

namespace streamcheck {

inline constexpr const char* write_it_anew =
    "Give the file as `git diff`, `git show` or `git format-patch` writes it.";

// Applies one diff after another, and keeps their sum as one diff of each file.
class DiffSeries {
 public:
  // Gives false if the text has neither a diff nor a commit. `name` is for messages. Throws
  // CannotTest.
  bool add(const std::string& text, const std::string& name);

  // Those with a changed line. No line has points yet.
  [[nodiscard]] std::vector<PatchedFile> files() const;

 private:
  std::map<std::string, std::vector<PatchLine>> lines_;  // by path
};

// What is left of a line to compare, since mail programs and editors change white space.
std::string without_spaces(std::string line);

// Without their line ends.
std::vector<std::string> lines_of(const std::string& text);

}  // namespace streamcheck
