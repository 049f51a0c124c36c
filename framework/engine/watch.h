// `exec`: a server that the user's own command talks to, under the monitor and invisible faults.
#pragma once

#include "framework/engine/testbed.h"

namespace streamcheck {

inline constexpr const char* watched_command_name = "exec";

struct WatchOptions {
  std::string io_method;
  std::string mutant;
  Number seed = 0;
};

// Runs the command against a fresh cluster, adds what its streams did to the ledger, and gives its
// exit status.
int watch(Testbed& testbed, Command command, const WatchOptions& options);

}  // namespace streamcheck
