#include "framework/engine/execute/commands_servers.h"

#include <fmt/core.h>
#include <poll.h>

#include "framework/system/unix_socket.h"

namespace streamcheck {

CommandsServers::CommandsServers(const Server& server, std::string io_method)
    : server_(server),
      io_method_(std::move(io_method)),
      path_(server.environment().fresh_path()),
      listener_(listen_at(path_)) {}

std::vector<std::string> CommandsServers::environment() const {
  const auto assignment = [](const char* name, const std::filesystem::path& path) {
    return fmt::format("{}={}", name, path.string());
  };
  return {
      preload_setting(), assignment(driver_socket_variable, path_),
      assignment(faults::probe_variable, server_.environment().folder() / "streamcheck_probe.so"),
      assignment(faults::program_variable, server_.install().bin_folder / "postgres")};
}

bool CommandsServers::Joined::has_ended() const {
  pollfd end{connection.get(), POLLIN, 0};
  return poll(&end, 1, 0) > 0;
}

std::unique_ptr<CommandsServers::Joined> CommandsServers::admit(
    const std::function<void(ProbeMemory&)>& prepare) {
  Descriptor connection = accept_from(listener_);
  if (connection.get() < 0) return nullptr;
  std::unique_ptr<Joined> joined(new Joined{ProbeMemory(server_.patch()), std::move(connection)});
  prepare(joined->memory);
  send_descriptors(joined->connection, io_method_, joined->memory.descriptors());
  return joined;
}

}  // namespace streamcheck
