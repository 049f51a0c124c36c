#include <fmt/core.h>

#include "framework/cli/chosen_mutant.h"
#include "framework/cli/commands.h"
#include "framework/cli/outputs.h"
#include "framework/cli/summaries.h"
#include "framework/cli/testbed_setup.h"
#include "framework/engine/watch.h"
#include "framework/report/json.h"
#include "framework/report/watch_report.h"

namespace streamcheck {
namespace {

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

}  // namespace

int exec_command(const Options& options) {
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
  Catalog catalog;
  TestbedOptions judging = testbed_options(options, catalog.load_corpus());
  const ChosenServers chosen(options, {});
  const Command command = users_command(options, chosen.servers().tested.install());
  Summary start = opening_summary(options, chosen, {});
  start.seed = seed_of(options);
  tally_of(start, watched_command_name).calibrated = true;
  Testbed testbed(chosen.servers(), std::move(judging), start);

  const auto started = std::chrono::steady_clock::now();
  int status = 0;
  std::vector<std::string> methods_run;
  for (const std::string& method : chosen.io_methods()) {
    announce(fmt::format("running the command under io_method = {}", method));
    methods_run.push_back(method);
    status = watch(testbed, command, {method, mutant, start.seed});
    if (status != 0) break;
  }

  Summary summary = testbed.ledger().snapshot();
  summary.io_methods = methods_run;
  summary.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  summary.command_status = status;
  if (summary.cases() == 0)
    summary.notes.emplace_back("the command opened no stream, so nothing was checked");
  write_junit(summary, options);
  fmt::print("{}", options.json ? json_report(summary) : watch_report(summary));
  return summary.failed() || status != 0 ? status_finding : status_held;
}

}  // namespace streamcheck
