#include "framework/commands/output_checks.h"

#include <fmt/core.h>
#include <sys/param.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "framework/model/errors.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

void require_writable_folder(const fs::path& folder, const std::string& remedy) {
  std::error_code error;
  fs::path nearest = fs::absolute(folder, error);
  while (!error && !fs::exists(fs::symlink_status(nearest, error)) && nearest.has_relative_path()) {
    error.clear();
    nearest = nearest.parent_path();
  }
  // Only an attempt tells: root passes every permission check, also where nothing can be made.
  std::string attempt = nearest / ".streamcheck-XXXXXX";
  if (!folder.empty() && mkdtemp(attempt.data()) != nullptr && rmdir(attempt.c_str()) == 0) return;
  throw CannotTest(fmt::format("cannot write to {}: {}", folder.string(), std::strerror(errno)),
                   remedy);
}

}  // namespace

void require_writable_report(const fs::path& file) {
  if (file.empty()) return;
  const std::string remedy = "Give --junit a file in a folder that you can write to.";
  std::error_code absent;
  if (fs::is_directory(file, absent)) throw CannotTest(file.string() + " is a folder", remedy);
  if (fs::is_other(file, absent)) return;
  fs::path behind_links = fs::absolute(file);
  for (int links = 0; links < MAXSYMLINKS && fs::is_symlink(behind_links, absent); ++links)
    behind_links = behind_links.parent_path() / fs::read_symlink(behind_links);
  require_writable_folder(behind_links.parent_path(), remedy);
}

void remove_earlier_report(const fs::path& file) {
  constexpr std::size_t head_bytes = 400;
  std::error_code left_as_it_is;
  if (!fs::is_regular_file(file, left_as_it_is)) return;
  std::string head(head_bytes, ' ');
  std::ifstream(file).read(head.data(), head_bytes);
  const bool is_ours = head.starts_with("streamcheck: ") ||
                       head.starts_with("I ran streamcheck on") ||
                       head.find("streamcheck on PostgreSQL") != std::string::npos;
  if (is_ours) fs::remove(fs::canonical(file), left_as_it_is);
}

void require_writable_outputs(const Options& options) {
  require_writable_folder(options.out, "Give --out a folder that you can write to.");
  require_writable_report(options.junit);
}

}  // namespace streamcheck
