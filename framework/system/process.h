#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "framework/system/descriptor.h"

namespace streamcheck {

struct Account {
  uid_t user;
  gid_t group;
};

// No shell is involved: every argument stays text.
struct Command {
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // NAME=VALUE, over the driver's own
  std::optional<Account> account;
  std::vector<int> inherited_fds;
  int input_fd = -1;  // -1 is /dev/null
  int output_fd = STDOUT_FILENO;
  int error_fd = STDERR_FILENO;
  bool detached = true;                  // from the terminal and the working directory
  std::filesystem::path working_folder;  // if it is not to be the default
  int cpu_seconds = 0;                   // if it and each of its children are to be limited
  int death_signal = SIGKILL;  // sent when the thread that started it ends, however that happens
};

class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  void signal(int number) const;

  // Gives the exit status, 128 + the number for a signal, or nothing if it still runs.
  std::optional<int> wait_for(std::chrono::milliseconds timeout);
  int wait();

 private:
  pid_t pid_ = -1;
  Descriptor handle_;
  int death_signal_;
  std::optional<int> status_;
};

struct Finished {
  int status;
  std::string output;  // both streams, without the last newline
};

Finished run_to_end(Command command);

// A descriptor of ours that took the place of a closed standard stream would be lost in a child.
void fill_closed_standard_streams();

std::optional<std::filesystem::path> find_program(const std::string& name);

}  // namespace streamcheck
