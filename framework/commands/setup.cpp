#include <fmt/format.h>

#include "framework/commands/chosen_servers.h"
#include "framework/commands/commands.h"

namespace streamcheck {

std::string setup_command(const Options& options) {
  const ChosenServers chosen(options, {});
  const Install& install = chosen.servers().tested.install();
  return fmt::format("PostgreSQL {} in {} is ready, with {}\n", install.version,
                     install.bin_folder.string(), fmt::join(chosen.io_methods(), ", "));
}

}  // namespace streamcheck
