#include "framework/system/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <algorithm>
#include <cstring>

#include <sstream>

#include "framework/system/files.h"
#include "framework/system/interruption.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {
namespace {

using namespace std::chrono_literals;

constexpr int cannot_execute_status = 127;

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& overrides) {
  std::vector<std::string> environment = overrides;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view name(*variable, std::strcspn(*variable, "=") + 1);
    const auto overridden = [&](const std::string& other) { return other.starts_with(name); };
    if (std::ranges::none_of(overrides, overridden)) environment.emplace_back(*variable);
  }
  return environment;
}

// The C library's wrappers would change the parent's threads too.
bool become(const Account& account) {
  return syscall(SYS_setgroups, 0, nullptr) == 0 && syscall(SYS_setgid, account.group) == 0 &&
         syscall(SYS_setuid, account.user) == 0;
}

bool limit_cpu_time(rlim_t seconds) {
  rlimit limit{};
  getrlimit(RLIMIT_CPU, &limit);
  limit.rlim_cur = std::min(seconds, limit.rlim_max);
  return setrlimit(RLIMIT_CPU, &limit) == 0;
}

// It runs in the parent's memory, so it changes nothing there.
[[noreturn]] void execute(const Command& command, char** arguments, char** environment,
                          pid_t parent) {
  dup2(command.input_fd >= 0 ? command.input_fd : open("/dev/null", O_RDONLY | O_CLOEXEC),
       STDIN_FILENO);
  dup2(command.output_fd, STDOUT_FILENO);
  dup2(command.error_fd, STDERR_FILENO);
  for (const int fd : command.inherited_fds) fcntl(fd, F_SETFD, 0);

  // Changing the user clears the death signal, so that comes last.
  const bool ready =
      (!command.detached || (setsid() >= 0 && chdir("/") == 0)) &&
      (command.working_folder.empty() || chdir(command.working_folder.c_str()) == 0) &&
      (command.cpu_seconds == 0 || limit_cpu_time(command.cpu_seconds)) &&
      (!command.account || become(*command.account)) &&
      prctl(PR_SET_PDEATHSIG, command.death_signal) == 0 && getppid() == parent;
  if (ready) execvpe(arguments[0], arguments, environment);
  dprintf(STDERR_FILENO, "cannot run %s: %s\n", arguments[0], strerrordesc_np(errno));
  _exit(cannot_execute_status);
}

}  // namespace

Process::Process(const Command& command) : death_signal_(command.death_signal) {
  const std::vector<std::string> environment = environment_with(command.environment);
  std::vector<char*> argument_pointers = pointers_to(command.arguments);
  std::vector<char*> environment_pointers = pointers_to(environment);
  const pid_t parent = getpid();
  // fork() would copy the page tables of all that a search has kept, for each restart of a server.
  char** const arguments = argument_pointers.data();
  char** const variables = environment_pointers.data();
  const pid_t child = vfork();
  if (child == 0) execute(command, arguments, variables, parent);
  pid_ = or_throw(child, "start a process");
  handle_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
}

Process::~Process() {
  // A postmaster gives its children five seconds before it kills them.
  constexpr auto grace = 15s;
  signal(death_signal_);
  if (wait_for(grace)) return;
  signal(SIGKILL);
  wait_for(grace);
}

void Process::signal(int number) const {
  if (!status_) kill(pid_, number);
}

std::optional<int> Process::wait_for(std::chrono::milliseconds timeout) {
  const TimeBudget time{timeout};
  int raw = 0;
  while (!status_) {
    if (waitpid(pid_, &raw, WNOHANG) == pid_) {
      status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    } else if (time.is_spent()) {
      break;
    } else {
      pollfd exit{handle_.get(), POLLIN, 0};
      poll(&exit, 1, static_cast<int>(std::min(timeout, 50ms).count()));
    }
  }
  return status_;
}

int Process::wait() {
  while (!wait_for(100ms)) stop_if_interrupted();
  return *status_;
}

Finished run_to_end(Command command) {
  const Descriptor output(or_throw(memfd_create("output", MFD_CLOEXEC), "capture output"));
  command.output_fd = command.error_fd = output.get();
  const int status = Process(command).wait();
  if (status == 128 + SIGXFSZ)
    throw std::system_error(EFBIG, std::generic_category(), "cannot run " + command.arguments[0]);
  std::string text = read_file(fmt::format("/proc/self/fd/{}", output.get()));
  if (text.ends_with('\n')) text.pop_back();
  return {status, text};
}

void fill_closed_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) or_throw(open("/dev/null", O_RDWR), "open /dev/null");
  }
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path candidate = std::filesystem::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0) return std::filesystem::absolute(candidate);
  }
  return std::nullopt;
}

}  // namespace streamcheck
