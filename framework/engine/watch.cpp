#include "framework/engine/watch.h"

#include <fmt/core.h>

#include "framework/engine/tally.h"
#include "framework/server/interruption.h"
#include "framework/server/server_log.h"
#include "framework/server/throwaway_cluster.h"

namespace streamcheck {
namespace {

using namespace std::chrono_literals;

// Room for PostgreSQL's parallel regression schedule, and a few dozen pins for each backend.
const Settings watched_settings{{"shared_buffers", "4096"},
                                {"max_connections", "50"},
                                {"max_prepared_transactions", "5"},
                                {"log_min_error_statement", "warning"}};

class Watcher {
 public:
  Watcher(Testbed& testbed, Cluster& cluster, const WatchOptions& options)
      : testbed_(testbed), cluster_(cluster), options_(options) {}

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
    for (const std::uint32_t id : closed) judge_and_forget(id);
    cluster_.plan().reads.drain([&](const faults::Read& read) {
      count_faults(read, tally_.faults_fired[options_.io_method]);
    });
  }

  void finish() {
    drain();
    while (!open_.empty()) judge_and_forget(open_.begin()->first);
    tally_.events["evict"] = static_cast<Number>(cluster_.control().evictions);
    testbed_.ledger().update(
        [&](Summary& summary) { tally_of(summary, watched_command_name) += tally_; });
  }

  void report_health(const Run& run, const std::string& statement) {
    for (const Failure& failure :
         judge_health(run, testbed_.options().properties, watched_command_name).failures)
      report(failure, statement);
  }

 private:
  struct OpenStream {
    StreamTrace trace;
    std::map<std::size_t, std::string> statements;
  };

  void judge_and_forget(std::uint32_t id) {
    OpenStream stream = std::move(open_.extract(id).mapped());
    if (stream.trace.empty()) return;
    ++tally_.cases;
    tally_.reached += std::ranges::any_of(stream.trace, is_visit) ? 1 : 0;
    for (const Failure& failure :
         judge_stream(stream.trace, testbed_.options().properties, watched_command_name).failures) {
      report(failure, stream.statements[failure.step]);
    }
  }

  void report(const Failure& failure, const std::string& statement) {
    testbed_.ledger().count(
        {.target = watched_command_name,
         .failure = failure,
         .smallest = {.mutant = options_.mutant, .io_method = options_.io_method},
         .known = testbed_.known_bugs().with_signature(failure.signature),
         .statement = statement});
  }

  Testbed& testbed_;
  Cluster& cluster_;
  const WatchOptions& options_;
  std::map<std::uint32_t, OpenStream> open_;
  TargetTally tally_;
};

// The server's processes wait whenever a log is full, so it must be drained until they are gone.
template <typename Wait>
void drain_until(Watcher& watcher, Wait has_ended) {
  while (!has_ended()) {
    stop_if_interrupted();
    watcher.drain();
  }
}

}  // namespace

int watch(Testbed& testbed, Command command, const WatchOptions& options) {
  Settings settings = watched_settings;
  settings["io_method"] = options.io_method;
  ThrowawayCluster cluster(testbed.servers().tested, settings);
  cluster->connect();
  cluster->plan().disturb_everything = true;
  cluster->plan().disturbance_seed = options.seed;
  cluster->plan().armed = true;
  cluster->control().mode = {.reader = Reader::real,
                             .recording = true,
                             .mutant = to_name(options.mutant),
                             .everywhere = true};

  command.environment +=
      {"PGHOST=" + cluster->socket_folder().string(), "PGPORT=5432",
       fmt::format("PGUSER={}", superuser_name), fmt::format("PGDATABASE={}", database_name)};
  Watcher watcher(testbed, *cluster, options);
  Process process(command);
  drain_until(watcher, [&] { return process.wait_for(2ms).has_value(); });

  const auto deadline = std::chrono::steady_clock::now() + 2min;
  cluster->ask_to_shut_down();
  drain_until(watcher, [&] {
    return cluster->wait_for_exit(2ms) || std::chrono::steady_clock::now() > deadline;
  });
  const std::string log = cluster->log();
  if (!cluster->wait_for_exit({})) {
    watcher.report_health({.loss = Loss{true, "hang", "the server does not shut down"}}, "");
  } else if (const auto statement = crashed_statement(log);
             statement || cluster->wait_for_exit({}) != 0) {
    watcher.report_health({.loss = loss_from_log(log, std::nullopt)}, statement.value_or(""));
  }
  for (const auto& [warning, statement] : leak_warnings(log)) {
    watcher.report_health({.warnings = {warning}}, statement);
  }
  watcher.finish();
  const int status = process.wait();
  if (status != 0) refuse_if_machine_failed(log);
  return status;
}

}  // namespace streamcheck
