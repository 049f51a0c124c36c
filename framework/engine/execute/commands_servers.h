// The servers that the command of `exec --patch` starts by itself, as `prove` does. The fault
// library loads the probe into each, which then asks here for memory to share.
#pragma once

#include <functional>

#include "framework/server/server.h"

namespace streamcheck {

class CommandsServers {
 public:
  CommandsServers(const Server& server, std::string io_method);

  // What the command needs, for its servers to find us.
  [[nodiscard]] std::vector<std::string> environment() const;

  struct Joined {
    ProbeMemory memory;
    Descriptor connection;

    [[nodiscard]] bool has_ended() const;
  };

  // Gives null if no server waits. `prepare` sees the memory before the server does.
  std::unique_ptr<Joined> admit(const std::function<void(ProbeMemory&)>& prepare);

 private:
  const Server& server_;
  std::string io_method_;
  std::filesystem::path path_;
  Descriptor listener_;
};

}  // namespace streamcheck
