#include "framework/commands/chosen_patch.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "framework/commands/chosen_servers.h"
#include "framework/patch/diff.h"
#include "framework/patch/located_patch.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_diff_bytes = 16U << 20U;

bool is_named_as_a_diff(const fs::path& file) {
  return file.extension() == ".patch" || file.extension() == ".diff";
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

std::set<fs::path> diffs_at(const fs::path& path) {
  std::error_code reported_by_the_read;
  if (!fs::is_directory(path, reported_by_the_read)) return {path};
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (is_named_as_a_diff(entry.path())) files.insert(entry.path());
  }
  if (!files.empty()) return files;
  throw CannotTest(path.string() + " holds no .patch or .diff file",
                   "Give --patch a diff, or the folder of a series.");
}

}  // namespace

Options with_series_gathered(Options options) {
  for (const std::string& operand : std::exchange(options.operands, {})) {
    const bool is_diff = !options.patches.empty() && is_named_as_a_diff(operand);
    (is_diff ? options.patches : options.operands).push_back(operand);
  }
  return options;
}

std::shared_ptr<const Patch> chosen_patch(const Options& options) {
  if (options.patches.empty()) return nullptr;
  DiffSeries series;
  for (const std::string& given : options.patches) {
    for (const fs::path& file : diffs_at(given == "-" ? "/dev/stdin" : given)) {
      const std::string name = given == "-" ? "standard input" : file.string();
      const std::string text = read_diff(file, name);
      const bool is_cover_letter = name.ends_with("0000-cover-letter.patch");
      if (!is_cover_letter) series.add(text, name);
    }
  }
  const Install install = find_install(options.pg, announce);
  Patch patch = locate_patch(series.files(), install.bin_folder / "postgres",
                             library_folder_of(install), options.mutate);
  if (patch.points.empty())
    patch.notes.emplace_back("the patch adds no line that has code in the server");
  return std::make_shared<Patch>(std::move(patch));
}

}  // namespace streamcheck
