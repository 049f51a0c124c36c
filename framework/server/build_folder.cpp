#include "framework/server/build_folder.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "framework/model/errors.h"
#include "framework/report/text.h"
#include "framework/server/server_program.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

constexpr const char* stage_name = "tmp_install";

bool is_of_meson(const fs::path& folder) {
  return fs::exists(folder / "meson-info");
}

bool is_a_build_folder(const fs::path& folder) {
  return is_of_meson(folder) || fs::exists(folder / "src/Makefile.global") ||
         fs::exists(folder / stage_name);
}

// At the top of the tree, make would install contrib once for each folder that has tests.
std::string how_to_stage(const fs::path& folder) {
  return "Run: " + (is_of_meson(folder)
                        ? command_line({"meson", "test", "-C", folder, "--suite", "setup"})
                        : command_line({"make", "-C", folder / "src/test/regress", "temp-install",
                                        "EXTRA_INSTALL=contrib"}));
}

// The prefix may have any depth, and a reconfigured build leaves its earlier one.
std::optional<fs::path> newest_pg_config_below(const fs::path& stage) {
  std::set<std::pair<fs::file_time_type, fs::path>> found;
  std::error_code none_if_missing;
  for (const auto& entry : fs::recursive_directory_iterator(stage, none_if_missing)) {
    if (entry.path().filename() == "pg_config" && entry.is_regular_file())
      found.emplace(entry.last_write_time(), entry.path());
  }
  return found.empty() ? std::nullopt : std::optional(found.rbegin()->second);
}

// The server and contrib's libraries, by file name.
std::map<fs::path, fs::path> programs_built_in(const fs::path& folder) {
  std::map<fs::path, fs::path> built{{"postgres", folder / "src/backend/postgres"}};
  std::error_code none_if_missing;
  for (const auto& entry : fs::recursive_directory_iterator(folder / "contrib", none_if_missing)) {
    if (entry.path().extension() == ".so") built[entry.path().filename()] = entry.path();
  }
  return built;
}

// Otherwise the run would pass on the code as it was before the last edit.
void require_current(const fs::path& folder, const fs::path& staged_prefix) {
  const std::map<fs::path, fs::path> programs = programs_built_in(folder);
  for (const auto& staged : fs::recursive_directory_iterator(staged_prefix)) {
    const auto found = programs.find(staged.path().filename());
    if (found == programs.end() || !staged.is_regular_file()) continue;
    const auto& [name, built] = *found;
    if (!fs::exists(built) || fs::last_write_time(built) <= staged.last_write_time() ||
        build_id_of(built) == build_id_of(staged))
      continue;
    throw CannotTest(fmt::format("{} in {} is older than the one built in {}", name.string(),
                                 stage_name, folder.string()),
                     how_to_stage(folder));
  }
}

}  // namespace

std::optional<fs::path> staged_pg_config(const fs::path& folder) {
  std::error_code not_a_folder;
  if (!fs::is_directory(folder, not_a_folder)) return std::nullopt;
  if (fs::canonical(folder).filename() == stage_name)
    return staged_pg_config(fs::canonical(folder).parent_path());
  if (!is_a_build_folder(folder)) {
    return is_a_build_folder(folder / "build") ? staged_pg_config(folder / "build") : std::nullopt;
  }
  std::optional<fs::path> pg_config = newest_pg_config_below(folder / stage_name);
  if (!pg_config) {
    throw CannotTest(
        fmt::format("{} is a build folder with no install in {}", folder.string(), stage_name),
        how_to_stage(folder));
  }
  require_current(folder, pg_config->parent_path().parent_path());
  return pg_config;
}

bool is_staged(const fs::path& pg_config) {
  const fs::path whole = fs::canonical(pg_config);
  return std::find(whole.begin(), whole.end(), stage_name) != whole.end();
}

}  // namespace streamcheck
