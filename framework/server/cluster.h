#pragma once

#include <map>
#include <memory>

#include "framework/model/outcomes/outcome.h"
#include "framework/server/connection.h"
#include "framework/server/probe_memory.h"
#include "framework/server/server_environment.h"

namespace streamcheck {

// The cluster is unusable afterwards. In a case this is part of the outcome; elsewhere it ends the
// run.
struct ServerLost : CannotTest {
  explicit ServerLost(CrashOrHang what)
      : CannotTest("the server failed outside a case: " + what.detail,
                   "If your patch does not explain that, check the machine's load and memory."),
        crash_or_hang(std::move(what)) {}
  CrashOrHang crash_or_hang;
};

// By name, with ServerEnvironment::library_path_setting(), since LD_PRELOAD cannot hold a path with
// a space.
std::string preload_setting();

// A running server with our libraries loaded, on a private socket and no TCP port. It dies with
// the thread that made it.
class Cluster : public ProbeMemory {
 public:
  Cluster(const ServerEnvironment& environment, std::filesystem::path data_folder,
          Settings settings, const Patch* patch = nullptr);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster() { stop(); }

  // Waits for the server to come up. Throws ServerLost if it came up and has died, or was killed.
  std::unique_ptr<Connection> connect();

  // Gives false if the server crashes or hangs instead.
  bool shut_down_cleanly();
  void ask_to_shut_down() const { postmaster_->signal(SIGINT); }
  // Gives the postmaster's exit status, or nothing if it still runs.
  std::optional<int> wait_for_exit(std::chrono::milliseconds timeout) {
    return postmaster_->wait_for(timeout);
  }
  void crash_and_restart();

  // Stops the server and reads the cause from its log. `last_error` is what the client was told.
  CrashOrHang explain_lost_connection(const std::optional<SqlError>& last_error);

  [[nodiscard]] std::vector<std::string> client_environment() const;
  [[nodiscard]] pid_t postmaster_pid() const { return postmaster_pid_; }
  [[nodiscard]] int wake_fd() const { return wake_.get(); }
  [[nodiscard]] const std::filesystem::path& socket_folder() const { return data_folder_; }
  [[nodiscard]] std::string log(std::size_t from = 0) const;
  [[nodiscard]] std::size_t log_size() const;

 private:
  void start();
  void stop();

  const ServerEnvironment& environment_;
  std::filesystem::path data_folder_;
  Settings settings_;
  Descriptor wake_;
  Descriptor log_;
  std::optional<Process> postmaster_;
  pid_t postmaster_pid_ = 0;
};

}  // namespace streamcheck
