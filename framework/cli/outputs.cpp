#include "framework/cli/outputs.h"

#include <fmt/core.h>

#include <cstring>

#include "framework/commands/commands.h"
#include "framework/model/errors.h"
#include "framework/report/bench_report.h"
#include "framework/report/exec_report.h"
#include "framework/report/json.h"
#include "framework/report/junit.h"
#include "framework/report/listing.h"
#include "framework/report/terminal.h"
#include "framework/system/files.h"
#include "framework/system/interruption.h"
#include "properties/all.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

int exit_status_of(const Summary& summary) {
  if (summary.failed() || summary.command_status.value_or(0) != 0) return status_finding;
  return summary.interrupted ? interrupted_status() : status_held;
}

int show_summary(const Summary& summary, const Options& options,
                 std::string (*text_report)(const Summary&) = terminal_report) {
  if (!options.junit.empty()) {
    std::filesystem::create_directories(std::filesystem::absolute(options.junit).parent_path());
    write_file_atomically(options.junit, junit_report(summary));
  }
  fmt::print("{}", options.json ? json_report(summary) : text_report(summary));
  return exit_status_of(summary);
}

int show_text(const std::string& text) {
  fmt::print("{}", text);
  return status_held;
}

}  // namespace

int show_run(const Options& options) {
  return show_summary(run_command(options), options);
}

int show_replay(const Options& options) {
  const Replayed replayed = replay_command(options);
  return replayed.psql_script.empty() ? show_summary(replayed.summary, options)
                                      : show_text(replayed.psql_script);
}

int show_fuzz(const Options& options) {
  return show_summary(fuzz_command(options), options);
}

int show_merge(const Options& options) {
  return show_summary(merge_command(options), options);
}

int show_exec(const Options& options) {
  return show_summary(exec_command(options), options, exec_report);
}

int show_bench(const Options& options) {
  return show_text(
      (options.json ? json_bench_report : terminal_bench_report)(bench_command(options)));
}

int show_list(const Options& options) {
  return show_text(
      (options.json ? json_listing : terminal_listing)(all_targets(), all_properties()));
}

int show_setup(const Options& options) {
  return show_text(setup_command(options));
}

void flush_standard_output() {
  if (std::fflush(stdout) == 0) return;
  throw CannotTest(fmt::format("cannot write the result: {}", std::strerror(errno)),
                   "Send standard output to a disk that has room.");
}

}  // namespace streamcheck
