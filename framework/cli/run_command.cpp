#include "framework/cli/chosen_mutant.h"
#include "framework/cli/commands.h"
#include "framework/cli/outputs.h"
#include "framework/cli/summaries.h"
#include "framework/cli/testbed_setup.h"
#include "framework/engine/search.h"
#include "framework/report/progress.h"

namespace streamcheck {
namespace {

// With set-up and the corpus, that makes about a minute.
constexpr auto default_time = std::chrono::seconds(50);

}  // namespace

int run_command(const Options& options) {
  Catalog catalog;
  SearchOptions search_options{.seed = seed_of(options),
                               .cases = options.cases,
                               .time = options.time,
                               .mutant = checked_mutant(options.mutant.value_or(""))};
  if (!options.cases && !options.time) search_options.time = default_time;
  const Targets targets = catalog.chosen_targets(options);
  const std::vector<SavedCase> corpus = catalog.load_corpus();
  TestbedOptions judging = testbed_options(options, corpus);
  require_writable_outputs(options);

  const ChosenServers chosen(options, targets);
  search_options.io_methods = chosen.io_methods();
  Summary start = opening_summary(options, chosen, targets);
  start.seed = search_options.seed;
  Testbed testbed(chosen.servers(), std::move(judging), std::move(start));
  if (!options.no_corpus) replay_corpus(corpus, targets, chosen, testbed);

  Search search(testbed, targets, search_options);
  {
    Progress progress(search_options.time);
    const auto work = [&](Runner& runner) {
      require_mutant_in_play(search_options.mutant, targets, testbed, runner);
      search.work(runner);
    };
    testbed.run_workers(work, [&] { progress.show(testbed.ledger().snapshot()); });
  }
  Summary summary = closing_summary(testbed);
  note_what_never_happened(summary, targets);
  return conclude(summary, options);
}

}  // namespace streamcheck
