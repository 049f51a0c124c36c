// `exec`: a server that the user's own command talks to, under the monitor and invisible faults.
#pragma once

#include <functional>

#include "framework/evidence/runs.h"
#include "framework/server/server.h"

namespace streamcheck {

struct MonitorOptions {
  std::string io_method;
  std::string mutant;
  Number seed = 0;
};

struct MonitoredStream {
  StreamTrace trace;
  std::map<std::size_t, std::string> statements;  // by TraceRecord::statement
};

// A command may open any number of streams, so each outcome is passed on as soon as it is whole.
struct MonitorListeners {
  std::function<void(const MonitoredStream&)> on_stream;
  std::function<void(const faults::Read&)> on_read;
  // Under --patch, once for each server.
  std::function<void(const PointsRun&)> on_points;
  // The run has only a crash or hang or a warning.
  std::function<void(const Run&, const std::string& statement)> on_trouble;
};

struct MonitoredCommand {
  int status = 0;
  Number evictions = 0;
  Number servers_of_its_own = 0;
};

// Runs the command against a fresh cluster.
MonitoredCommand run_monitored(const Server& server, Command command, const MonitorOptions& options,
                               const MonitorListeners& listeners);

}  // namespace streamcheck
