#include "framework/server/cluster.h"

#include <fcntl.h>
#include <sys/eventfd.h>

#include "framework/model/files.h"
#include "framework/server/interruption.h"
#include "framework/server/locations.h"
#include "framework/server/server_log.h"

namespace streamcheck {

using namespace std::chrono_literals;

Cluster::Cluster(const Site& site, std::filesystem::path data_folder, Settings settings)
    : site_(site),
      data_folder_(std::move(data_folder)),
      settings_(std::move(settings)),
      wake_(or_throw(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd")),
      log_(or_throw(memfd_create("server-log", MFD_CLOEXEC), "make a log")) {
  fcntl(log_.get(), F_SETFL, O_APPEND);
  control().wake_fd = wake_.get();
  control().requested_event = no_event;
  settings_["listen_addresses"] = "";
  settings_["port"] = "5432";
  settings_["unix_socket_directories"] = fmt::format("\"{}\"", data_folder_.string());
  settings_["dynamic_library_path"] = "$libdir:" + site.folder().string();
  settings_["shared_preload_libraries"] = "streamcheck_probe";
  start();
}

void Cluster::start() {
  Command command = site_.command({site_.install().bin_folder / "postgres", "-D", data_folder_});
  for (const auto& [name, value] : settings_)
    command.arguments.push_back(fmt::format("--{}={}", name, value));

  // By name and search path, since LD_PRELOAD cannot hold a path with a space.
  const char* library_path = std::getenv("LD_LIBRARY_PATH");
  command.environment +=
      {"LD_PRELOAD=" + fault_library().filename().string(),
       fmt::format("LD_LIBRARY_PATH={}{}{}", site_.folder().string(),
                   library_path != nullptr ? ":" : "", library_path != nullptr ? library_path : ""),
       fmt::format("{}={}", faults::plan_fd_variable, plan_.fd()),
       fmt::format("{}={}", control_fd_variable, control_.fd())};
  command.inherited_fds += {plan_.fd(), control_.fd(), wake_.get()};
  command.output_fd = command.error_fd = log_.get();
  command.death_signal = SIGQUIT;
  postmaster_.emplace(command);
}

std::unique_ptr<Connection> Cluster::connect() {
  const auto deadline = std::chrono::steady_clock::now() + 120s;
  while (std::chrono::steady_clock::now() < deadline) {
    // Each refused connection costs the server a process, so wait until it says that it is ready.
    if (is_ready(log())) {
      if (auto connection = Connection::open(data_folder_)) return connection;
    }
    if (postmaster_->wait_for(1ms)) break;
    stop_if_interrupted();
  }
  throw CannotTest("the server does not start:\n" + last_lines(log()),
                   "Remove the cause that its log gives, or choose another install with --pg.");
}

bool Cluster::shut_down_cleanly() {
  ask_to_shut_down();
  return wait_for_exit(60s) == 0;
}

void Cluster::crash_and_restart() {
  postmaster_.reset();
  or_throw(ftruncate(log_.get(), 0), "clear the log");
  start();
}

Loss Cluster::explain_lost_connection(const std::optional<SqlError>& last_error) {
  // After a crash the postmaster logs the cause and exits. After a mere FATAL it lives on.
  postmaster_->wait_for(10s);
  postmaster_.reset();
  return loss_from_log(log(), last_error);
}

std::string Cluster::log() const {
  return read_file(fmt::format("/proc/self/fd/{}", log_.get()));
}

}  // namespace streamcheck
