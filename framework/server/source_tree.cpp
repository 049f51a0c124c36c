#include "framework/server/source_tree.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <fstream>

#include "framework/system/process.h"

namespace streamcheck {

std::filesystem::path pgxs_folder_of(const Install& install) {
  return install.library_folder / "pgxs";
}

std::optional<std::filesystem::path> source_tree_of(const Install& install) {
  constexpr std::string_view assignment = "abs_top_srcdir = ";
  std::ifstream makefile(pgxs_folder_of(install) / "src/Makefile.global");
  for (std::string line; std::getline(makefile, line);) {
    if (!line.starts_with(assignment)) continue;
    const std::filesystem::path tree = line.substr(assignment.size());
    std::error_code unreadable;
    if (exists(tree / "src/test/perl", unreadable)) return tree;
  }
  return {};
}

// Both builds often come from one tree, so its HEAD of today would be wrong for one of them.
std::string commit_of(const Install& install) {
  const std::optional<std::filesystem::path> tree = source_tree_of(install);
  const std::optional<std::filesystem::path> git = find_program("git");
  struct stat server {};
  if (!tree || !git || !exists(*tree / ".git") ||
      stat((install.bin_folder / "postgres").c_str(), &server) != 0)
    return "";
  const Finished answer = run_to_end({{*git, "-C", *tree, "rev-parse", "--short=10",
                                       fmt::format("HEAD@{{{}}}", server.st_mtime)}});
  return answer.output.find_first_not_of("0123456789abcdef") == std::string::npos ? answer.output
                                                                                  : "";
}

}  // namespace streamcheck
