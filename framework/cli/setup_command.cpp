#include "framework/cli/chosen_servers.h"
#include "framework/cli/commands.h"

namespace streamcheck {

int setup_command(const Options& options) {
  const ChosenServers chosen(options, {});
  const Install& install = chosen.servers().tested.install();
  fmt::print("PostgreSQL {} in {} is ready, with {}\n", install.version,
             install.bin_folder.string(), fmt::join(chosen.io_methods(), ", "));
  return status_held;
}

}  // namespace streamcheck
