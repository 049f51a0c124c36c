#include "framework/engine/execute/monitored_command.h"

#include <fmt/core.h>

#include "framework/engine/execute/probe_input.h"
#include "framework/server/server_log.h"
#include "framework/server/throwaway_cluster.h"
#include "framework/system/interruption.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {
namespace {

using namespace std::chrono_literals;

// Room for PostgreSQL's parallel regression schedule, and a few dozen pins for each backend.
const Settings command_settings{{"shared_buffers", "4096"},
                                {"max_connections", "50"},
                                {"max_prepared_transactions", "5"},
                                {"log_min_error_statement", "warning"}};

// Sorts the probe's one log into streams.
class StreamCollector {
 public:
  StreamCollector(Cluster& cluster, const MonitorListeners& listeners)
      : cluster_(cluster), listeners_(listeners) {}

  // A statement's text is logged before its records, so it is drained after them.
  void drain() {
    std::vector<std::uint32_t> closed;
    cluster_.control().trace.drain([&](const TraceRecord& record) {
      if (record.stream == 0) return;
      open_[record.stream].trace.push_back(record);
      if (record.mark == Mark::end || record.mark == Mark::abandon) closed.push_back(record.stream);
    });
    cluster_.control().statements.drain([&](const StatementText& statement) {
      open_[statement.stream].statements[statement.number] = statement.text.data();
    });
    for (const std::uint32_t id : closed) pass_on(id);
    cluster_.plan().reads.drain(listeners_.on_read);
  }

  void finish() {
    drain();
    while (!open_.empty()) pass_on(open_.begin()->first);
  }

 private:
  void pass_on(std::uint32_t id) {
    const MonitoredStream stream = std::move(open_.extract(id).mapped());
    if (!stream.trace.empty()) listeners_.on_stream(stream);
  }

  Cluster& cluster_;
  const MonitorListeners& listeners_;
  std::map<std::uint32_t, MonitoredStream> open_;
};

// The server's processes wait whenever a log is full, so it must be drained until they are gone.
template <typename Wait>
void drain_until(StreamCollector& collector, Wait has_ended) {
  while (!has_ended()) {
    stop_if_interrupted();
    collector.drain();
  }
}

}  // namespace

MonitoredCommand run_monitored(const Server& server, Command command, const MonitorOptions& options,
                               const MonitorListeners& listeners) {
  Settings settings = command_settings;
  settings["io_method"] = options.io_method;
  ThrowawayCluster cluster(server, settings);
  cluster->connect();
  cluster->plan().disturb_everything = true;
  cluster->plan().disturbance_seed = options.seed;
  cluster->plan().armed = true;
  cluster->control().mode = {.reader = Reader::real,
                             .recording = true,
                             .mutant = to_name(options.mutant),
                             .under_exec = true};

  command.environment +=
      {"PGHOST=" + cluster->socket_folder().string(), "PGPORT=5432",
       fmt::format("PGUSER={}", superuser_name), fmt::format("PGDATABASE={}", database_name)};
  if (!server.install().library_path.empty())
    command.environment.push_back(server.environment().library_path_setting());
  StreamCollector collector(*cluster, listeners);
  Process process(command);
  drain_until(collector, [&] { return process.wait_for(2ms).has_value(); });

  const TimeBudget time{2min};
  cluster->ask_to_shut_down();
  drain_until(collector, [&] { return cluster->wait_for_exit(2ms) || time.is_spent(); });
  const std::string log = cluster->log();
  if (!cluster->wait_for_exit({})) {
    listeners.on_trouble({.loss = Loss{true, "hang", "the server does not shut down"}}, "");
  } else if (const auto statement = crashed_statement(log);
             statement || cluster->wait_for_exit({}) != 0) {
    listeners.on_trouble({.loss = loss_from_log(log, std::nullopt)}, statement.value_or(""));
  }
  for (const auto& [warning, statement] : leak_warnings(log)) {
    listeners.on_trouble({.warnings = {warning}}, statement);
  }
  collector.finish();
  const int status = process.wait();
  if (status != 0) refuse_if_machine_failed(log);
  return {status, static_cast<Number>(cluster->control().evictions)};
}

}  // namespace streamcheck
