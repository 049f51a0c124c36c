#include "framework/commands/chosen_mutant.h"
#include "framework/commands/commands.h"
#include "framework/commands/output_checks.h"
#include "framework/commands/search_setup.h"
#include "framework/commands/summaries.h"
#include "framework/engine/search/sources/fault_plan_cases.h"
#include "framework/engine/search/sources/generated_cases.h"
#include "framework/engine/search/sources/saved_cases.h"
#include "framework/report/progress.h"

namespace streamcheck {
namespace {

// With set-up and the corpus, that makes about a minute.
constexpr auto default_time = std::chrono::seconds(50);
// For the targets that still have gaps then, as on a slow machine or with an assertion build.
constexpr Seconds default_overtime{30};

}  // namespace

Summary run_command(const Options& options) {
  Catalog catalog;
  const std::string mutant = checked_mutant(options.mutant.value_or(""));
  const Targets targets = catalog.chosen_targets(options);
  require_target_of_mutant(mutant, targets);
  const std::vector<SavedCase> corpus = catalog.load_corpus();
  const Properties properties = chosen_properties(options);
  require_writable_outputs(options);

  const ChosenServers chosen(options, targets);
  Summary start = opening_summary(options, chosen, targets);
  start.seed = seed_of(options);
  Recorder recorder(start, options.out);
  recorder.on_first_failure = announce_finding;
  Search search(chosen.servers(), {properties, {corpus, chosen.builds()}}, recorder,
                options_for_generated_cases(options, mutant));
  search.choose_sides_of(targets);
  if (!options.no_corpus) {
    SavedCases saved(corpus_cases_of(targets, corpus, chosen, true), catalog.lookup());
    search.run(saved);
  }

  const TimeBudget time{options.cases || options.time ? options.time : default_time};
  GeneratedCases generated(targets, {.seed = start.seed,
                                     .cases = options.cases,
                                     .time = time,
                                     .io_methods = chosen.io_methods(),
                                     .mutant = mutant,
                                     .has_gaps = has_gaps_in(recorder),
                                     .overtime = options.time ? Seconds{} : default_overtime});
  FaultPlanCases with_faults(generated, false);
  {
    Progress progress(time);
    search.run(with_faults, [&] { progress.show(recorder.snapshot()); });
  }
  return closing_summary(recorder, search);
}

}  // namespace streamcheck
