#include "framework/engine/execute/monitored_command.h"

#include <fmt/core.h>

#include <list>

#include "framework/engine/execute/code_watch.h"
#include "framework/engine/execute/commands_servers.h"
#include "framework/engine/execute/probe_input.h"
#include "framework/server/server_log.h"
#include "framework/server/throwaway_cluster.h"
#include "framework/system/interruption.h"
#include "framework/system/process_tree_idle.h"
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
  StreamCollector(ProbeMemory& memory, const MonitorListeners& listeners)
      : memory_(memory), listeners_(listeners) {}

  // A statement's text is logged before its records, so it is drained after them.
  void drain() {
    std::vector<std::uint32_t> closed;
    memory_.control().trace.drain([&](const TraceRecord& record) {
      if (record.stream == 0) return;
      open_[record.stream].trace.push_back(record);
      if (record.mark == Mark::end || record.mark == Mark::abandon) closed.push_back(record.stream);
    });
    memory_.control().statements.drain([&](const StatementText& statement) {
      open_[statement.stream].statements[statement.number] = statement.text.data();
    });
    for (const std::uint32_t id : closed) pass_on(id);
    memory_.plan().reads.drain(listeners_.on_read);
  }

  // A server that outlives the command is left alone from here on.
  void finish(MonitoredCommand& totals) {
    memory_.control().mode = {};
    memory_.plan().armed = false;
    drain();
    while (!open_.empty()) pass_on(open_.begin()->first);
    if (memory_.code() != nullptr) listeners_.on_points(points_run_in(*memory_.code()));
    totals.evictions += static_cast<Number>(memory_.control().evictions);
  }

 private:
  void pass_on(std::uint32_t id) {
    const MonitoredStream stream = std::move(open_.extract(id).mapped());
    if (!stream.trace.empty()) listeners_.on_stream(stream);
  }

  ProbeMemory& memory_;
  const MonitorListeners& listeners_;
  std::map<std::uint32_t, MonitoredStream> open_;
};

void disturb(ProbeMemory& memory, const MonitorOptions& options) {
  memory.plan().disturb_everything = true;
  memory.plan().disturbance_seed = options.seed;
  memory.plan().armed = true;
  memory.control().mode = {.reader = Reader::real,
                           .recording = true,
                           .mutant = to_name(options.mutant),
                           .under_exec = true};
}

// The launchers read catalogs as they start, and the lines that they run are not the command's.
void await_the_end_of_its_start(Cluster& cluster) {
  cluster.connect();
  ProcessTreeIdle processes(cluster.postmaster_pid());
  for (const TimeBudget time{10s}; !processes.is_idle() && !time.is_spent();) {
    if (cluster.wait_for_exit(1ms)) return;
  }
}

struct JoinedServer {
  std::unique_ptr<CommandsServers::Joined> joined;
  StreamCollector collector;
};

}  // namespace

MonitoredCommand run_monitored(const Server& server, Command command, const MonitorOptions& options,
                               const MonitorListeners& listeners) {
  Settings settings = command_settings;
  settings["io_method"] = options.io_method;
  ThrowawayCluster cluster(server, server.supported(settings));
  await_the_end_of_its_start(*cluster);
  std::optional<CodeWatch> watch;
  if (cluster->code() != nullptr) watch.emplace(*cluster->code());
  disturb(*cluster, options);

  CommandsServers others(server, options.io_method);
  command.environment += cluster->client_environment();
  if (watch) command.environment += others.environment();
  if (watch || !server.install().library_path.empty())
    command.environment.push_back(server.environment().library_path_setting());

  MonitoredCommand totals;
  StreamCollector collector(*cluster, listeners);
  std::list<JoinedServer> running;
  const auto prepare = [&](ProbeMemory& memory) {
    watch_from_the_start(*memory.code());
    disturb(memory, options);
    ++totals.servers_of_its_own;
  };
  // A server's processes wait whenever a log is full, so it must be drained until they are gone.
  const auto drain_until = [&](const auto& has_ended) {
    while (!has_ended()) {
      stop_if_interrupted();
      collector.drain();
      if (auto joined = others.admit(prepare)) {
        ProbeMemory& memory = joined->memory;
        running.push_back({std::move(joined), {memory, listeners}});
      }
      running.remove_if([&](JoinedServer& other) {
        const bool is_gone = other.joined->has_ended();
        // Its log is not ours to read.
        if (const auto stack = other.joined->memory.last_stack(); is_gone && !stack.empty())
          listeners.on_trouble(
              {.crash_or_hang = CrashOrHang{false, "crash-of-the-commands-server",
                                            "a process of a server that the command started has "
                                            "crashed; that server's log says more",
                                            false, stack}},
              "");
        is_gone ? other.collector.finish(totals) : other.collector.drain();
        return is_gone;
      });
    }
  };
  Process process(command);
  drain_until([&] { return process.wait_for(2ms).has_value(); });

  const TimeBudget time{2min};
  cluster->ask_to_shut_down();
  drain_until([&] { return cluster->wait_for_exit(2ms) || time.is_spent(); });
  const std::string log = cluster->log();
  if (!cluster->wait_for_exit({})) {
    listeners.on_trouble(
        {.crash_or_hang = CrashOrHang{true, "hang", "the server does not shut down"}}, "");
  } else if (const auto statement = crashed_statement(log);
             statement || cluster->wait_for_exit({}) != 0) {
    refuse_if_machine_failed(log);
    CrashOrHang crash_or_hang = crash_in_log(log, std::nullopt);
    crash_or_hang.stack = cluster->last_stack();
    listeners.on_trouble({.crash_or_hang = crash_or_hang}, statement.value_or(""));
  }
  for (const auto& [warning, statement] : leak_warnings(log)) {
    listeners.on_trouble({.warnings = {warning}}, statement);
  }
  collector.finish(totals);
  for (JoinedServer& other : running) other.collector.finish(totals);
  totals.status = process.wait();
  if (totals.status != 0) refuse_if_machine_failed(log);
  return totals;
}

}  // namespace streamcheck
