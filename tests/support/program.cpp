#include "tests/support/program.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "framework/system/files.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

Descriptor capture() {
  return Descriptor(or_throw(memfd_create("captured", MFD_CLOEXEC), "capture output"));
}

std::string content_of(const Descriptor& captured) {
  return read_file(fmt::format("/proc/self/fd/{}", captured.get()));
}

Command writing_to(Command command, const Descriptor& out, const Descriptor& err) {
  command.output_fd = out.get();
  command.error_fd = err.get();
  return command;
}

bool lacks_pg(const Words& arguments) {
  const Words commands{"run", "replay", "fuzz", "exec", "bench", "setup"};
  return !arguments.empty() && std::ranges::count(commands, arguments.front()) > 0 &&
         std::ranges::count(arguments, "--pg") == 0;
}

}  // namespace

nlohmann::json Ran::json() const {
  return nlohmann::json::parse(out);
}

nlohmann::json Ran::finding_with(const std::string& signature) const {
  for (const nlohmann::json summary = json(); const nlohmann::json& finding : summary["findings"]) {
    if (finding["signature"] == signature) return finding;
    for (const nlohmann::json& other : finding["also"]) {
      if (other["signature"] == signature) return finding;
    }
  }
  return {};
}

std::ostream& operator<<(std::ostream& stream, const Ran& ran) {
  return stream << "exit status " << ran.status << "\n--- standard output\n"
                << ran.out << "--- standard error\n"
                << ran.err;
}

testing::AssertionResult refused(const Ran& ran, const std::string& cause) {
  const std::size_t at = ran.err.find(cause);
  const bool has_remedy = at != std::string::npos && ran.err.find("\n  ", at) != std::string::npos;
  const bool is_last = has_remedy && ran.err.find("\nstreamcheck: ", at) == std::string::npos;
  if (ran.status == 2 && is_last && ran.err.find("internal error") == std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "wanted a refusal with \"" << cause << "\", got " << ran;
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(4);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

Running::Running(Command command)
    : out_(capture()), err_(capture()), process_(writing_to(std::move(command), out_, err_)) {}

std::string Running::out() const {
  return content_of(out_);
}

std::string Running::err() const {
  return content_of(err_);
}

Ran Running::wait() {
  const int status = process_.wait();
  return {status, out(), err()};
}

Program::Program() {
  fs::permissions(tmpdir.path(), fs::perms::all | fs::perms::sticky_bit);
}

Program::~Program() {
  // After a kill, the servers and the folder's remover take a moment to notice.
  EXPECT_TRUE(eventually([&] { return server_processes().empty() && fs::is_empty(tmpdir.path()); }))
      << "a process or a file is left in " << tmpdir.path();
}

Words Program::command_line(Words arguments) const {
  if (!chosen_pg().empty() && lacks_pg(arguments)) {
    arguments.insert(arguments.begin() + 1, {"--pg", chosen_pg()});
  }
  arguments.insert(arguments.begin(), executable);
  return arguments;
}

Running Program::start(const Words& arguments) const {
  return start_other(command_line(arguments));
}

Running Program::start_in_shell(const std::string& code, const Words& arguments) const {
  return start_other(Words{"sh", "-c", code, "sh"} + command_line(arguments));
}

Running Program::start_other(const Words& command) const {
  Words words{"env", "--default-signal", "--chdir", folder.path(),
              "TMPDIR=" + tmpdir.path().string()};
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), command.begin(), command.end());
  return Running(Command{words});
}

std::vector<pid_t> Program::server_processes() const {
  std::vector<pid_t> found;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    std::error_code ended_meanwhile;
    const std::string cwd = fs::read_symlink(entry.path() / "cwd", ended_meanwhile);
    if (cwd.starts_with(tmpdir.path().string()))
      found.push_back(std::stoi(entry.path().filename()));
  }
  return found;
}

}  // namespace streamcheck
