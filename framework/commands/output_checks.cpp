#include "framework/commands/output_checks.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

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
  require_writable_folder(fs::absolute(file).parent_path(), remedy);
}

void require_writable_outputs(const Options& options) {
  require_writable_folder(options.out, "Give --out a folder that you can write to.");
  require_writable_report(options.junit);
}

}  // namespace streamcheck
