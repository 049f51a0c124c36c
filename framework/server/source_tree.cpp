#include "framework/server/source_tree.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <fstream>

#include "framework/system/process.h"

namespace streamcheck {
namespace {

// Both builds often come from one tree, so its HEAD of today would be wrong for one of them.
std::string commit_when_built(const std::filesystem::path& tree,
                              const std::filesystem::path& built) {
  const std::optional<std::filesystem::path> git = find_program("git");
  struct stat file {};
  if (!git || !exists(tree / ".git") || stat(built.c_str(), &file) != 0) return "";
  const Finished answer = run_to_end(
      {{*git, "-C", tree, "rev-parse", "--short=10", fmt::format("HEAD@{{{}}}", file.st_mtime)}});
  return answer.output.find_first_not_of("0123456789abcdef") == std::string::npos ? answer.output
                                                                                  : "";
}

}  // namespace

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

std::string commit_of(const Install& install) {
  const std::optional<std::filesystem::path> tree = source_tree_of(install);
  return tree ? commit_when_built(*tree, install.bin_folder / "postgres") : "";
}

std::string extension_built_from(const std::filesystem::path& source,
                                 const std::filesystem::path& module, const Install& install) {
  std::error_code unreadable;
  std::filesystem::path tree = source.parent_path();
  while (tree.has_relative_path() && !exists(tree / ".git", unreadable)) tree = tree.parent_path();
  if (exists(tree / "src/backend", unreadable)) return "";
  const std::string commit = commit_when_built(tree, install.library_folder / module);
  return commit.empty() ? "" : module.stem().string() + " at commit " + commit;
}

}  // namespace streamcheck
