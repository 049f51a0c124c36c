#include "framework/server/cluster.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/eventfd.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include <fstream>

#include "framework/server/given_settings.h"
#include "framework/server/server_log.h"
#include "framework/system/files.h"
#include "framework/system/interruption.h"
#include "framework/system/locations.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {
namespace {

using namespace std::chrono_literals;

constexpr int killed_status = 128 + SIGKILL;

// A killed postmaster leaves its System V segment, whose key and id are in its lock file.
void remove_interlock_segment(const std::filesystem::path& data_folder) {
  constexpr int lines_before = 6;
  std::ifstream lock_file(data_folder / "postmaster.pid");
  std::string skipped;
  for (int line = 0; line < lines_before; ++line) std::getline(lock_file, skipped);
  if (int id = 0; lock_file >> skipped >> id) shmctl(id, IPC_RMID, nullptr);
}

}  // namespace

Cluster::Cluster(const ServerEnvironment& environment, std::filesystem::path data_folder,
                 Settings settings, const Patch* patch)
    : ProbeMemory(patch),
      environment_(environment),
      data_folder_(std::move(data_folder)),
      settings_(std::move(settings)),
      wake_(or_throw(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd")),
      log_(or_throw(memfd_create("server-log", MFD_CLOEXEC), "make a log")) {
  fcntl(log_.get(), F_SETFL, O_APPEND);
  control().wake_fd = wake_.get();
  settings_["listen_addresses"] = "";
  settings_["port"] = "5432";
  settings_["unix_socket_directories"] = fmt::format("\"{}\"", data_folder_.string());
  settings_["dynamic_library_path"] = "$libdir:" + environment.folder().string();
  override_setting(settings_, preloaded_libraries, "streamcheck_probe");
  // Crashes and warnings are read from the log. No configuration file overrides an argument.
  settings_.insert({{"logging_collector", "off"},
                    {"log_destination", "stderr"},
                    {"log_line_prefix", "%m [%p] "},
                    {"log_error_verbosity", "default"},
                    {"log_min_messages", "warning"},
                    {"lc_messages", "C"}});
  start();
}

void Cluster::start() {
  Command command =
      environment_.command({environment_.install().bin_folder / "postgres", "-D", data_folder_});
  for (const auto& [name, value] : settings_)
    command.arguments.push_back(fmt::format("--{}={}", name, value));

  command.environment += {preload_setting()};
  // So that dblink and postgres_fdw find this server, and no other, by default.
  command.environment += client_environment();
  for (std::size_t index = 0; const int fd : descriptors()) {
    command.environment.push_back(fmt::format("{}={}", memory_fd_variables.at(index++), fd));
    command.inherited_fds.push_back(fd);
  }
  command.inherited_fds.push_back(wake_.get());
  command.output_fd = command.error_fd = log_.get();
  command.death_signal = SIGQUIT;
  postmaster_pid_ = postmaster_.emplace(command).pid();
}

std::string preload_setting() {
  return "LD_PRELOAD=" + fault_library().filename().string();
}

std::vector<std::string> Cluster::client_environment() const {
  return {"PGHOST=" + socket_folder().string(), "PGPORT=5432",
          fmt::format("PGUSER={}", superuser_name), fmt::format("PGDATABASE={}", database_name)};
}

std::unique_ptr<Connection> Cluster::connect() {
  for (const TimeBudget time{120s}; !time.is_spent();) {
    // Each refused connection costs the server a process, so wait until it says that it is ready.
    if (is_ready(log())) {
      if (auto connection = Connection::open(data_folder_)) return connection;
    }
    if (const std::optional<int> status = postmaster_->wait_for(1ms)) {
      if (!is_ready(log()) && status != killed_status && !child_was_killed(log())) break;
      throw ServerLost(explain_lost_connection(std::nullopt));
    }
    stop_if_interrupted();
  }
  throw CannotTest("the server does not start:\n" + last_lines(log()),
                   "Remove the cause that its log gives, or choose another install with --pg.");
}

bool Cluster::shut_down_cleanly() {
  ask_to_shut_down();
  return wait_for_exit(60s) == 0;
}

void Cluster::stop() {
  if (postmaster_ && postmaster_->wait_for({}) == killed_status)
    remove_interlock_segment(data_folder_);
  postmaster_.reset();
}

void Cluster::crash_and_restart() {
  stop();
  forget_the_processes();
  or_throw(ftruncate(log_.get(), 0), "clear the log");
  start();
}

CrashOrHang Cluster::explain_lost_connection(const std::optional<SqlError>& last_error) {
  // After a crash the postmaster logs the cause and exits. After a mere FATAL it lives on.
  const bool killed = postmaster_->wait_for(10s) == killed_status;
  stop();
  if (killed) return {true, "killed", "the postmaster was terminated by signal 9: Killed"};
  if (!has_faked_a_full_disk()) refuse_if_machine_failed(log());
  CrashOrHang crash_or_hang = crash_in_log(log(), last_error);
  crash_or_hang.stack = last_stack();
  return crash_or_hang;
}

std::size_t Cluster::log_size() const {
  struct stat status {};
  or_throw(fstat(log_.get(), &status), "read the server's log");
  return status.st_size;
}

std::string Cluster::log(std::size_t from) const {
  std::string text(std::max(log_size(), from) - from, '\0');
  const ssize_t length = pread(log_.get(), text.data(), text.size(), static_cast<off_t>(from));
  text.resize(or_throw(static_cast<int>(length), "read the server's log"));
  return text;
}

}  // namespace streamcheck
