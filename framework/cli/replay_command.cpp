#include "framework/cli/chosen_mutant.h"
#include "framework/cli/commands.h"
#include "framework/cli/outputs.h"
#include "framework/cli/replay_aids.h"
#include "framework/cli/summaries.h"
#include "framework/cli/testbed_setup.h"
#include "framework/engine/examiner.h"
#include "framework/engine/timeline.h"
#include "framework/report/trace_report.h"

namespace streamcheck {
namespace {

Targets targets_of(const std::vector<SavedCase>& cases, Catalog& catalog) {
  Targets targets;
  for (const SavedCase& saved : cases) {
    const Target* target = &catalog.target_of(saved.tested);
    if (std::ranges::count(targets, target) == 0) targets.push_back(target);
  }
  return targets;
}

void adapt_io_method(SavedCase& saved, const ChosenServers& chosen, Summary& summary) {
  const std::string recorded = saved.tested.io_method;
  saved.tested = chosen.adapted(saved.tested);
  if (saved.tested.io_method == recorded) return;
  summary.notes.push_back(fmt::format("{} was saved under {} and is run under {}",
                                      saved.file.string(), recorded, saved.tested.io_method));
}

}  // namespace

int replay_command(const Options& options) {
  Catalog catalog;
  std::vector<SavedCase> cases = catalog.load_cases(options.operands);
  require_writable_report(options.junit);
  if (options.sql && cases.size() > 1)
    throw CannotTest("--sql prints the script of one case", "Give one file.");
  for (SavedCase& saved : cases)
    saved.tested.mutant = checked_mutant(options.mutant.value_or(saved.tested.mutant));
  const Targets targets = targets_of(cases, catalog);
  TestbedOptions judging = testbed_options(options, catalog.load_corpus() + cases);
  judging.jobs = 1;

  const ChosenServers chosen(options, targets);
  Summary start = opening_summary(options, chosen, targets);
  start.seed = cases.front().tested.seed;
  for (SavedCase& saved : cases) adapt_io_method(saved, chosen, start);
  Testbed testbed(chosen.servers(), std::move(judging), std::move(start));

  std::string script;
  const auto work = [&](Runner& runner) {
    Examiner examiner(testbed, runner);
    for (const SavedCase& saved : cases) {
      if (testbed.stopping()) return;
      const Target& target = catalog.target_of(saved.tested);
      require_mutant_in_play(saved.tested.mutant, targets, testbed, runner);
      const Examined examined = examiner.examine_saved(saved, target, false);
      if (options.sql) script = stock_script(saved, target, examined, runner.tested_rig());
      if (options.trace && examined.trial) {
        const Timeline timeline =
            timeline_of(*examined.trial, failure_of_interest(saved, examined.judgement));
        fmt::print(options.json ? stderr : stdout, "{}\n\n{}", saved.file.string(),
                   trace_report(timeline, examined.trial->script.steps));
      }
      if (options.wait) replay_under_debugger(saved, target, examined, runner);
    }
  };
  testbed.run_workers(work, [] {});
  if (script.empty()) return conclude(closing_summary(testbed), options);
  fmt::print("{}", script);
  return status_held;
}

}  // namespace streamcheck
