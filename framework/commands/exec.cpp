#include <fmt/core.h>

#include "framework/commands/chosen_mutant.h"
#include "framework/commands/chosen_patch.h"
#include "framework/commands/commands.h"
#include "framework/commands/output_checks.h"
#include "framework/commands/search_setup.h"
#include "framework/commands/summaries.h"
#include "framework/engine/conclude/bugs.h"
#include "framework/engine/execute/monitored_command.h"
#include "framework/engine/record/tally.h"
#include "framework/engine/record/whereabouts.h"
#include "framework/evidence/runs.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {
namespace {

constexpr const char* exec_target_name = "exec";

Command users_command(const Options& options, const Install& install) {
  // The install's own psql and pgbench come first.
  const char* path = std::getenv("PATH");
  setenv("PATH",
         fmt::format("{}:{}", install.bin_folder.string(), path != nullptr ? path : "/usr/bin:/bin")
             .c_str(),
         1);
  const std::string& program = options.operands.front();
  if (program.find('/') != std::string::npos ? access(program.c_str(), X_OK) != 0
                                             : !find_program(program)) {
    throw CannotTest(fmt::format("there is no program `{}`", program),
                     "Check its name and PATH. For a shell command, write: sh -c '...'.");
  }
  return {.arguments = options.operands,
          .input_fd = STDIN_FILENO,
          .output_fd = options.json ? STDERR_FILENO : STDOUT_FILENO,
          .detached = false,
          .death_signal = SIGTERM};
}

// Each stream is judged, and each of the command's counts as a case. Gives the command's exit
// status.
int run_and_judge(const Server& server, const Command& command, const MonitorOptions& options,
                  const Judge& judge, Recorder& recorder) {
  TargetTally tally;
  const auto record = [&](const Judgement& judgement, const Failure& failure,
                          const std::string& statement, Frames backtrace = {}) {
    recorder.count({.target = exec_target_name,
                    .failure = failure,
                    .smallest = {.mutant = options.mutant, .io_method = options.io_method},
                    .known = judgement.known_bug_of(failure),
                    .statement = statement,
                    .where = {std::move(backtrace)}});
  };
  MonitorListeners listeners;
  listeners.on_stream = [&](const MonitoredStream& stream) {
    if (!stream.trace.front().by_the_server) {
      ++tally.cases;
      tally.reached += std::ranges::any_of(stream.trace, is_visit) ? 1 : 0;
    }
    const Judgement judgement = judge.of_stream(stream.trace, exec_target_name);
    count_verdicts(judgement, tally);
    for (const Failure& failure : judgement.failures) {
      const auto statement = stream.statements.find(failure.step);
      record(judgement, failure, statement != stream.statements.end() ? statement->second : "");
    }
  };
  listeners.on_read = [&](const faults::Read& read) {
    count_faults(read, tally.faults_fired[options.io_method]);
  };
  listeners.on_trouble = [&](const Run& run, const std::string& statement) {
    const Judgement judgement = judge.of_health(run, exec_target_name);
    for (const Failure& failure : judgement.failures)
      record(judgement, failure, statement,
             run.crash_or_hang ? backtrace_of(*run.crash_or_hang) : Frames{});
  };

  listeners.on_points = [&](const PointsRun& points) {
    tally.points_run += points;
    ++tally.runs;
    if (!server.patch()->has_a_line_among(points.at_all)) return;
    const bool is_faulted = !points.after_a_fault.empty();
    tally.patch_runs += {1, is_faulted ? 1 : 0, 0, {options.io_method}};
    for (const auto& [kind, count] : tally.faults_fired[options.io_method])
      tally.patch_runs.faults.insert(kind);
  };

  const MonitoredCommand finished = run_monitored(server, command, options, listeners);
  tally.events["evict"] = finished.evictions;
  recorder.update([&](Summary& summary) {
    summary.io_methods.push_back(options.io_method);
    tally_of(summary, exec_target_name) += tally;
    if (finished.servers_of_its_own > 0) {
      summary.notes.push_back(
          fmt::format("under {}, the command started a server {} time(s), and each was watched too",
                      options.io_method, finished.servers_of_its_own));
    }
  });
  return finished.status;
}

}  // namespace

Summary exec_command(const Options& options) {
  if (options.operands.empty())
    throw CannotTest("no command was given to run",
                     "Write, for example: streamcheck exec -- make installcheck");
  const std::string mutant = checked_mutant(options.mutant.value_or(""));
  if (is_bundled_mutant(mutant)) {
    throw CannotTest(
        fmt::format("the mutant {} lives in a bundled implementation, and exec runs none", mutant),
        "Choose a mutant of the stream itself.");
  }
  require_writable_report(options.junit);
  const std::vector<SavedCase> corpus = Catalog().load_corpus();
  const Properties properties = chosen_properties(options);
  const std::shared_ptr<const Patch> patch = chosen_patch(options);
  if (patch && !patch->has_code()) return summary_without_a_server(options, patch);
  const ChosenServers chosen(options, {}, patch.get());
  const Command command = users_command(options, chosen.servers().tested.install());
  Summary start = opening_summary(options, chosen, {});
  start.seed = seed_of(options);
  start.origin = CaseOrigin::users_command;
  start.patch = patch;
  if (patch) start.notes += patch->notes;
  start.io_methods.clear();
  tally_of(start, exec_target_name).sides_chosen = true;
  Recorder recorder(start, options.out);
  const Judge judge{properties, {corpus, chosen.builds()}};

  const Stopwatch stopwatch;
  int status = 0;
  for (const std::string& method : chosen.io_methods()) {
    announce(fmt::format("running the command under io_method = {}", method));
    try {
      status = run_and_judge(chosen.servers().tested, command, {method, mutant, start.seed}, judge,
                             recorder);
    } catch (const CannotTest& error) {
      if (!has_failed(recorder.snapshot())) throw;
      recorder.note_problem(error.problem);
      break;
    }
    if (status != 0) break;
  }

  Summary summary = recorder.snapshot();
  summary.seconds = stopwatch.elapsed().count();
  summary.command_status = status;
  return summary;
}

}  // namespace streamcheck
