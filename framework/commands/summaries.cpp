#include "framework/commands/summaries.h"

#include <fmt/format.h>

#include "framework/engine/execute/uncovered_streams.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

// Its example has shown that the path can be reached, and a few cases may well have empty
// relations.
constexpr Number cases_that_must_reach = 32;

void require_meaningful(const Summary& summary) {
  if (summary.interrupted || summary.failed()) return;
  const auto is_skipped = [](const TargetTally& target) { return !target.skipped.empty(); };
  if (std::ranges::all_of(summary.targets, is_skipped)) {
    const TargetTally& first = summary.targets.at(0);
    throw CannotTest(
        fmt::format("nothing was tested; {} is skipped: {}", first.name, first.skipped),
        "Choose another target, or another install with --pg.");
  }
  for (const TargetTally& target : summary.targets) {
    if (target.reached > 0 || target.cases < cases_that_must_reach) continue;
    throw CannotTest(
        fmt::format("none of {}'s {} cases reached its code path", target.name, target.cases),
        "If your patch bypasses the path, adapt the target or leave it out.");
  }
}

// What a command must repeat to reach the same servers.
std::vector<std::string> install_arguments(const Options& options) {
  std::vector<std::string> arguments;
  if (!options.pg.empty()) arguments += {"--pg", options.pg};
  if (!options.baseline.empty()) arguments += {"--baseline", options.baseline};
  return arguments;
}

}  // namespace

Summary opening_summary(const Options& options, const ChosenServers& chosen,
                        const Targets& targets) {
  const Servers servers = chosen.servers();
  Summary summary{
      .server = servers.tested.install().version,
      .baseline = servers.baseline != nullptr ? servers.baseline->install().version : "",
      .install_arguments = install_arguments(options),
      .io_methods = chosen.io_methods(),
      .notes = servers.tested.notes(),
      .strict = options.strict};
  for (const Target* target : targets) tally_of(summary, target->name);
  return summary;
}

Summary closing_summary(Recorder& recorder, const Search& search) {
  Summary summary = recorder.snapshot();
  require_meaningful(summary);
  if (!summary.interrupted)
    summary.uncovered_streams = uncovered_streams(search.callbacks(), all_targets());
  return summary;
}

void note_what_never_happened(Summary& summary, const Targets& targets) {
  if (summary.cases() + summary.corpus_cases == 0)
    summary.notes.emplace_back("no case was run, so nothing was checked");
  std::vector<std::string> unfaulted;
  for (const Target* target : targets) {
    const TargetTally& tally = tally_of(summary, target->name);
    if (tally.cases == 0) continue;
    if (std::ranges::all_of(tally.faults_fired,
                            [](const auto& by_method) { return by_method.second.empty(); }))
      unfaulted.push_back(target->name);
    for (const EventKind& event : target->events) {
      if (target->sql.empty() || tally.events.contains(event.name)) continue;
      summary.notes.push_back(
          fmt::format("the event {} of {} happened in no case; give it more cases or time",
                      event.name, target->name));
    }
  }
  if (unfaulted.empty()) return;
  summary.notes.push_back(
      fmt::format("no fault fired on {}; give more cases or time, or fewer targets",
                  fmt::join(unfaulted, ", ")));
}

}  // namespace streamcheck
