#include "framework/commands/summaries.h"

#include <fmt/format.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/execute/uncovered_streams.h"
#include "framework/evidence/runs.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

// Its example has shown that the path can be reached, and a few cases may well have empty
// relations.
constexpr Number cases_that_must_reach = 32;

void note_meaningless_targets(Summary& summary) {
  if (summary.interrupted || has_failed(summary) || !summary.problems.empty()) return;
  for (const TargetTally& target : summary.targets) {
    if (target.reached > 0 || target.cases < cases_that_must_reach || target.is_recorded) continue;
    summary.problems.push_back(
        {fmt::format("none of {}'s {} cases reached its code path", target.name, target.cases),
         "If your patch bypasses the path, adapt the target or leave it out."});
  }
}

std::vector<Gap> gaps_of_blind_hooks(const Server& server) {
  std::vector<Gap> gaps;
  for (const std::string& hook : server.blind_hooks()) {
    gaps.push_back({"probe",
                    fmt::format("the hook on {} sees no call in {}", hook,
                                server.install().bin_folder.string()),
                    "a hook is blind",
                    "The compiler has inlined or cloned that function, or your patch bypasses it. "
                    "Build with -O2 or less, or with -fno-inline-functions.",
                    "untried/probe/" + hook});
  }
  return gaps;
}

// What a command must repeat to reach the same servers.
std::vector<std::string> install_arguments(const Options& options) {
  std::vector<std::string> arguments;
  if (!options.pg.empty()) arguments += {"--pg", options.pg};
  if (!options.baseline.empty()) arguments += {"--baseline", options.baseline};
  for (const auto& [name, value] : options.settings) arguments += {"--set", name + "=" + value};
  return arguments;
}

}  // namespace

void apply_report_options(Summary& summary, const Options& options) {
  summary.strict = options.strict;
  summary.waivers = options.waivers;
  summary.is_verbose = options.verbose;
  const char* launcher = std::getenv("STREAMCHECK_COMMAND");
  summary.program = launcher != nullptr ? launcher : program_invocation_name;
}

Summary opening_summary(const Options& options, const ChosenServers& chosen,
                        const Targets& targets) {
  const Servers servers = chosen.servers();
  Summary summary{
      .server = servers.tested.name(),
      .baseline = servers.baseline != nullptr ? servers.baseline->name() : BuildName{},
      .install_arguments = install_arguments(options),
      .io_methods = chosen.io_methods(),
      .notes = servers.tested.notes(),
      .faults_left_out_under_io_uring = names_of_kinds(servers.tested.kinds_without_io_uring())};
  if (summary.has_baseline() && summary.server.has_assertions && !summary.baseline.has_assertions)
    summary.notes.emplace_back(
        "the baseline has no assertions, so one that fails here counts as new unless it is a known "
        "bug");
  summary.settings = options.settings;
  apply_report_options(summary, options);
  for (const Server* server : {&servers.tested, servers.baseline}) {
    if (server != nullptr) summary.other_gaps += gaps_of_blind_hooks(*server);
  }
  if (summary.server.id == summary.baseline.id)
    summary.notes.emplace_back("--pg and --baseline are the same build, so no change was compared");
  for (const Target* target : targets)
    tally_of(summary, target->name).is_named = !options.operands.empty();
  if (const auto& crash = servers.tested.crash_in_set_up()) summary.problems.push_back(*crash);
  if (servers.baseline != nullptr && servers.baseline->crash_in_set_up())
    summary.notes.push_back(servers.baseline->crash_in_set_up()->cause);
  return summary;
}

Summary summary_without_a_server(const Options& options, std::shared_ptr<const Patch> patch) {
  Summary summary{.server = name_of(find_install(options.pg, announce)),
                  .baseline = options.baseline.empty()
                                  ? BuildName{}
                                  : name_of(find_install(options.baseline, announce)),
                  .patch = std::move(patch)};
  apply_report_options(summary, options);
  return summary;
}

Summary closing_summary(Recorder& recorder, const Search& search) {
  Summary summary = recorder.snapshot();
  note_meaningless_targets(summary);
  if (!summary.interrupted)
    summary.uncovered_streams = uncovered_streams(search.callbacks(), all_targets());
  return summary;
}

}  // namespace streamcheck
