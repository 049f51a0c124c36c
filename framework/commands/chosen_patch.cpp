#include "framework/commands/chosen_patch.h"

#include <fmt/format.h>

#include <cstring>
#include <fstream>

#include "framework/commands/chosen_servers.h"
#include "framework/patch/diff.h"
#include "framework/patch/located_patch.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_diff_bytes = 16U << 20U;

// On pgsql-hackers, a further .txt keeps a patch from the commitfest's bot.
bool is_named_as_a_diff(const fs::path& file) {
  const std::string name = file.filename().string() + ".";
  return file.extension() != ".sql" &&
         (name.find(".patch.") != std::string::npos || name.find(".diff.") != std::string::npos);
}

// It may be a pipe.
std::string read_diff(const fs::path& file, const std::string& name) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    throw CannotTest(fmt::format("cannot read {}: {}", name, std::strerror(errno)),
                     "Check the path and its permissions.");
  }
  std::string text(max_diff_bytes + 1, '\0');
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  if (text.size() <= max_diff_bytes) return text;
  throw CannotTest(fmt::format("{} has more than {} bytes, the limit", name, max_diff_bytes),
                   "Check that it is the diff against your branch's base.");
}

bool may_hold_a_diff(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  const bool is_an_editors = name.starts_with('.') || name.starts_with('#') ||
                             name.ends_with('~') || name.ends_with(".orig") ||
                             name.ends_with(".bak");
  std::error_code left_out;
  if (is_an_editors || entry.is_directory(left_out)) return false;
  if (is_named_as_a_diff(entry.path())) return true;
  return entry.is_regular_file(left_out) && entry.file_size() <= max_diff_bytes &&
         read_diff(entry.path(), entry.path()).find("\n@@ -") != std::string::npos;
}

std::set<fs::path> diffs_at(const fs::path& path) {
  std::error_code reported_by_the_read;
  if (!fs::is_directory(path, reported_by_the_read)) return {path};
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (may_hold_a_diff(entry)) files.insert(entry.path());
  }
  if (!files.empty()) return files;
  throw CannotTest(path.string() + " holds no file with a diff",
                   "Give --patch a diff, or the folder of a series.");
}

// Gives the names of the files that were read.
std::vector<std::string> read_series(const Options& options, DiffSeries& series) {
  std::vector<std::string> names;
  std::string empty_file;
  for (const std::string& given : options.patches) {
    for (const fs::path& file : diffs_at(given == "-" ? "/dev/stdin" : given)) {
      const std::string name = given == "-" ? "standard input" : file.string();
      const std::string text = read_diff(file, name);
      // A cover letter may have the diff from the last version. For an empty commit, git writes an
      // empty file.
      if (file.filename().string().find("0000-cover-letter") != std::string::npos) continue;
      if (text.empty()) {
        empty_file = name;
        continue;
      }
      if (!series.add(text, name)) throw CannotTest(name + " holds no unified diff", write_it_anew);
      names.push_back(name);
    }
  }
  if (!names.empty()) return names;
  throw CannotTest(
      (empty_file.empty() ? options.patches[0] : empty_file) + " holds no unified diff",
      write_it_anew);
}

}  // namespace

Options with_series_gathered(Options options) {
  for (const std::string& operand : std::exchange(options.operands, {})) {
    const bool is_diff =
        !options.patches.empty() && (is_named_as_a_diff(operand) || operand.ends_with(".txt"));
    (is_diff ? options.patches : options.operands).push_back(operand);
  }
  return options;
}

std::shared_ptr<const Patch> chosen_patch(const Options& options) {
  if (options.patches.empty()) return nullptr;
  DiffSeries series;
  const std::vector<std::string> diffs = read_series(options, series);
  const Install tested = find_install(options.pg, announce);
  const auto baseline = options.baseline.empty()
                            ? std::nullopt
                            : std::optional(find_install(options.baseline, announce));
  announce(fmt::format("the patch is read from {}", fmt::join(diffs, ", ")));
  Patch patch = locate_patch(series.files(), tested, baseline, options.mutate);
  patch.diffs = diffs;
  if (!patch.files.empty() && !patch.modules.empty() && !patch.modules.front().empty())
    patch.extension =
        extension_built_from(patch.files.front().source, patch.modules.front(), tested);
  return std::make_shared<Patch>(std::move(patch));
}

}  // namespace streamcheck
