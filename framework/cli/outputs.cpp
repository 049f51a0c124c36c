#include "framework/cli/outputs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "framework/cli/commands.h"
#include "framework/model/errors.h"
#include "framework/model/files.h"
#include "framework/report/json.h"
#include "framework/report/junit.h"
#include "framework/report/terminal.h"
#include "framework/server/interruption.h"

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
  std::string trial = nearest / ".streamcheck-XXXXXX";
  if (!folder.empty() && mkdtemp(trial.data()) != nullptr && rmdir(trial.c_str()) == 0) return;
  throw CannotTest(fmt::format("cannot write to {}: {}", folder.string(), std::strerror(errno)),
                   remedy);
}

}  // namespace

void require_writable_report(const fs::path& file) {
  if (file.empty()) return;
  const std::string remedy = "Give --junit a file in a folder that you can write to.";
  std::error_code absent;
  if (fs::exists(file, absent) && !fs::is_regular_file(file))
    throw CannotTest(file.string() + " is not a regular file", remedy);
  require_writable_folder(fs::absolute(file).parent_path(), remedy);
}

void require_writable_outputs(const Options& options) {
  require_writable_folder(options.out, "Give --out a folder that you can write to.");
  require_writable_report(options.junit);
}

void write_junit(const Summary& summary, const Options& options) {
  if (options.junit.empty()) return;
  fs::create_directories(fs::absolute(options.junit).parent_path());
  write_file_atomically(options.junit, junit_report(summary));
}

int conclude(const Summary& summary, const Options& options) {
  write_junit(summary, options);
  fmt::print("{}", options.json ? json_report(summary) : terminal_report(summary));
  if (summary.failed()) return status_finding;
  return summary.interrupted ? interrupted_status() : status_held;
}

void flush_standard_output() {
  if (std::fflush(stdout) == 0) return;
  throw CannotTest(fmt::format("cannot write the result: {}", std::strerror(errno)),
                   "Send standard output to a disk that has room.");
}

}  // namespace streamcheck
