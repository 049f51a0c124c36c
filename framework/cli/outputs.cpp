#include "framework/cli/outputs.h"

#include <fmt/core.h>

#include <cstring>

#include "framework/commands/commands.h"
#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/gaps.h"
#include "framework/model/errors.h"
#include "framework/report/bench_report.h"
#include "framework/report/exec_report.h"
#include "framework/report/json.h"
#include "framework/report/junit.h"
#include "framework/report/listing.h"
#include "framework/report/mail.h"
#include "framework/report/terminal.h"
#include "framework/system/files.h"
#include "framework/system/interruption.h"
#include "properties/all.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

// A result that a full disk has swallowed is no pass.
void print_result(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return;
  throw CannotTest(fmt::format("cannot write the result: {}", std::strerror(errno)),
                   "Send standard output to a disk that has room.");
}

int exit_status_of(const Summary& summary, const Options& options) {
  const Conclusion conclusion = conclusion_of(summary);
  if (conclusion == Conclusion::fail) return status_finding;
  if (!summary.problems.empty() || conclusion == Conclusion::untested) return status_cannot_test;
  if (summary.interrupted) return interrupted_status();
  return conclusion == Conclusion::incomplete && options.require_complete ? status_cannot_test
                                                                          : status_held;
}

// No output that fails keeps another from being written, or hides a finding from the exit status.
int show_summary(Summary summary, const Options& options,
                 std::string (*text_report)(const Summary&) = terminal_report) {
  std::vector<Problem> failed_writes;
  const auto try_to = [&](const std::function<void()>& write) {
    try {
      write();
    } catch (const CannotTest& error) {
      failed_writes.push_back(error.problem);
    }
  };
  if (summary.problems.empty() || summary.cases() > 0 || has_failed(summary)) {
    const auto report = options.json ? json_report : options.summary ? mail_summary : text_report;
    try_to([&] { print_result(report(summary)); });
    if (!options.junit.empty())
      try_to([&] { write_output_file(options.junit, junit_report(summary)); });
  }
  if (summary.problems.empty() && conclusion_of(summary) == Conclusion::untested) {
    const Problem why = why_untested(summary).value();
    print_problem({"untested: " + why.cause, why.remedy});
  }
  summary.problems += failed_writes;
  for (const Problem& problem : summary.problems) print_problem(problem);
  return exit_status_of(summary, options);
}

int show_text(const std::string& text) {
  print_result(text);
  return status_held;
}

}  // namespace

int show_run(const Options& options) {
  return show_summary(run_command(options), options);
}

int show_replay(const Options& options) {
  const Replayed replayed = replay_command(options);
  if (!options.sql && !options.tap) return show_summary(replayed.summary, options);
  print_result(replayed.exported);
  std::vector<Problem> problems = replayed.summary.problems;
  if (const auto why = why_untested(replayed.summary); why && problems.empty()) problems = {*why};
  for (const Problem& problem : problems) print_problem(problem);
  return !problems.empty()              ? status_cannot_test
         : replayed.summary.interrupted ? interrupted_status()
                                        : status_held;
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

void print_problem(const Problem& problem) {
  std::fprintf(stderr, "streamcheck: %s\n  %s\n", problem.cause.c_str(), problem.remedy.c_str());
}

}  // namespace streamcheck
