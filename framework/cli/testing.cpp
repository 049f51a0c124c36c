#include "framework/cli/testing.h"

#include <random>

#include "framework/cli/commands.h"
#include "framework/engine/examiner.h"
#include "framework/engine/uncovered_streams.h"
#include "framework/model/files.h"
#include "framework/model/names.h"
#include "framework/report/json.h"
#include "framework/report/junit.h"
#include "framework/report/terminal.h"
#include "framework/server/interruption.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

// Calibration has shown that the path can be reached, and a few cases may well have empty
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

void require_writable_folder(const fs::path& folder, const std::string& remedy) {
  std::error_code error;
  fs::path nearest = fs::absolute(folder, error);
  while (!error && !fs::exists(fs::symlink_status(nearest, error)) && nearest.has_relative_path()) {
    error.clear();
    nearest = nearest.parent_path();
  }
  // Only an attempt tells: root passes every permission check, also where nothing can be made.
  std::string trial = nearest / ".streamcheck-XXXXXX";
  if (!folder.empty() && mkdtemp(trial.data()) != nullptr && rmdir(trial.c_str()) == 0) return;
  throw CannotTest(fmt::format("cannot write to {}: {}", folder.string(), std::strerror(errno)),
                   remedy);
}

}  // namespace

void require_writable_report(const fs::path& file) {
  if (file.empty()) return;
  const std::string remedy = "Give --junit a file in a folder that you can write to.";
  std::error_code absent;
  if (fs::exists(file, absent) && !fs::is_regular_file(file))
    throw CannotTest(file.string() + " is not a regular file", remedy);
  require_writable_folder(fs::absolute(file).parent_path(), remedy);
}

void require_writable_outputs(const Options& options) {
  require_writable_folder(options.out, "Give --out a folder that you can write to.");
  require_writable_report(options.junit);
}

void write_junit(const Summary& summary, const Options& options) {
  if (options.junit.empty()) return;
  fs::create_directories(fs::absolute(options.junit).parent_path());
  write_file_atomically(options.junit, junit_report(summary));
}

Number seed_of(const Options& options) {
  constexpr Number short_enough_to_type = 1'000'000'000;
  return options.seed ? *options.seed : std::random_device()() % short_enough_to_type;
}

TestbedOptions testbed_options(const Options& options, const std::vector<SavedCase>& corpus) {
  return {chosen_properties(options), corpus, options.out, options.jobs, options.fail_fast};
}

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

void require_mutant_in_play(const std::string& mutant, const Targets& targets, Testbed& testbed,
                            Runner& runner) {
  const Target* home = home_of_mutant(mutant);
  if (home == nullptr || find_named(home->mutants, mutant)->home == MutantHome::probe) return;
  if (std::ranges::count(targets, home) == 0) {
    throw CannotTest(fmt::format("the mutant {} is a bug of {}", mutant, home->name),
                     "Name that target, or no target.");
  }
  const std::optional<Sides> sides = testbed.sides_of(*home, runner);
  if (sides && sides->streamified_by == StreamifiedBy::bundled) return;
  throw CannotTest(
      fmt::format("the mutant {} lives in the bundled implementation of {}, which is not used here",
                  mutant, home->name),
      "Use an install that does not stream this path itself, such as --pg 18.6, and no "
      "--baseline.");
}

void replay_corpus(const std::vector<SavedCase>& corpus, const Targets& targets,
                   const ChosenServers& chosen, Testbed& testbed) {
  std::atomic<std::size_t> next{0};
  const auto work = [&](Runner& runner) {
    Examiner examiner(testbed, runner);
    for (std::size_t index = next++; index < corpus.size() && !testbed.stopping(); index = next++) {
      SavedCase saved = corpus[index];
      const auto target = std::ranges::find(targets, saved.tested.target, &Target::name);
      if (target == targets.end() || (*target)->sql != saved.tested.sql) continue;
      saved.tested = chosen.adapted(saved.tested);
      examiner.examine_saved(saved, **target, true);
    }
  };
  testbed.run_workers(work, [] {});
}

Summary closing_summary(Testbed& testbed) {
  Summary summary = testbed.ledger().snapshot();
  require_meaningful(summary);
  if (!summary.interrupted)
    summary.uncovered_streams = uncovered_streams(testbed.callbacks(), all_targets());
  return summary;
}

int conclude(const Summary& summary, const Options& options) {
  write_junit(summary, options);
  fmt::print("{}", options.json ? json_report(summary) : terminal_report(summary));
  if (summary.failed()) return status_finding;
  return summary.interrupted ? interrupted_status() : status_held;
}

}  // namespace streamcheck
