#include <fmt/core.h>

#include "framework/commands/chosen_mutant.h"
#include "framework/commands/chosen_patch.h"
#include "framework/commands/chosen_tests.h"
#include "framework/commands/commands.h"
#include "framework/commands/output_checks.h"
#include "framework/commands/search_setup.h"
#include "framework/commands/summaries.h"
#include "framework/engine/conclude/patch_coverage.h"
#include "framework/engine/search/sources/broken_cases.h"
#include "framework/engine/search/sources/directed_cases.h"
#include "framework/engine/search/sources/fault_plan_cases.h"
#include "framework/engine/search/sources/saved_cases.h"
#include "framework/report/html.h"
#include "framework/report/mail.h"
#include "framework/report/progress.h"
#include "framework/system/files.h"

namespace streamcheck {
namespace {

// With set-up and the corpus, that makes about a minute.
constexpr Seconds default_time{50};
// For the targets that still have gaps then, as on a slow machine or with an assertion build.
constexpr Seconds default_overtime{30};
constexpr Seconds time_before_tests{8};
// Of the whole time under --mutate, the search has one part and the breakages the rest.
constexpr int parts_under_mutate = 3;

std::optional<Seconds> time_to_search(const Options& options) {
  if (options.time) return *options.time / (options.mutate ? parts_under_mutate : 1);
  return options.cases ? std::nullopt : std::optional(default_time);
}

void run_showing_progress(Search& search, CaseSource& source, Recorder& recorder,
                          const TimeBudget& time) {
  Progress progress(time);
  search.run(source, [&] { progress.show(recorder.snapshot()); });
}

void try_breakages(Search& search, Recorder& recorder, const CoveringCases& covering,
                   const GenerationOptions& searched) {
  GenerationOptions options{.seed = searched.seed,
                            .cases = searched.cases,
                            .io_methods = searched.io_methods,
                            .mutant = searched.mutant};
  if (searched.time.length) options.time.length = *searched.time.length * (parts_under_mutate - 1);
  BrokenCases cases(recorder.snapshot(), covering, options);
  run_showing_progress(search, cases, recorder, options.time);
  recorder.update([&](Summary& summary) { summary.breakages = cases.results(); });
}

void write_reports(Summary& summary, const Options& options) {
  const auto write = [&](const char* what, const char* name, const std::string& text) {
    write_output_file(options.out / name, text);
    announce(fmt::format("{} is in {}", what, (options.out / name).string()));
  };
  try {
    if (summary.patch) write("the annotated diff", patch_report_name, html_report(summary));
    if (summary.cases() + summary.corpus_cases > 0 && (summary.patch || summary.has_baseline()))
      write("a summary for a mail", mail_file_name, mail_summary(summary));
  } catch (const CannotTest& error) {
    summary.problems.push_back(error.problem);
  }
}

}  // namespace

Summary run_command(const Options& given) {
  const Options options = with_series_gathered(given);
  Catalog catalog;
  const std::string mutant = checked_mutant(options.mutant.value_or(""));
  Targets targets = catalog.chosen_targets(options);
  require_target_of_mutant(mutant, targets);
  const std::vector<SavedCase> corpus = catalog.load_corpus();
  const Properties properties = chosen_properties(options);
  require_writable_outputs(options);
  const std::shared_ptr<const Patch> patch = chosen_patch(options);
  if (patch && !patch->has_code()) return summary_without_a_server(options, patch);

  ChosenTests tests(options, patch.get());
  const ChosenServers chosen(options, targets, patch.get());
  Summary start = opening_summary(options, chosen, targets);
  start.seed = seed_of(options);
  start.patch = patch;
  if (patch) start.notes += patch->notes;
  Recorder recorder(start, options.out);
  recorder.on_first_failure = announce_finding;
  CoveringCases covering;
  SearchOptions search_options = options_for_generated_cases(options, mutant);
  if (options.mutate) {
    search_options.on_case_recorded = [&](const SourcedCase& sourced, const JudgedCase& judged,
                                          Executor&) {
      if (judged.execution)
        covering.add(catalog.target_of(sourced.tested), *judged.execution, sourced.is_rare);
    };
  }
  search_options.stops_at_a_hang = patch != nullptr;
  const auto guide = guide_for(patch.get(), options, chosen.io_methods(), catalog, search_options);
  Search search(chosen.servers(), {properties, {corpus, chosen.builds()}}, recorder,
                search_options);
  search.choose_sides_of(targets);
  const auto derive = [&](const CodePoints& points_run) {
    Targets derived =
        tests.derive(chosen, catalog, start.seed, time_to_search(options), points_run);
    recorder.update([&](Summary& summary) {
      tests.add_to(summary);
      for (const Target* target : derived) tally_of(summary, target->name);
    });
    return derived;
  };
  const bool derives_later = guide && !tests.are_given() && options.operands.empty();
  if (!derives_later) targets += derive({});
  const std::vector<SourcedCase> from_corpus = options.no_corpus
                                                   ? std::vector<SourcedCase>{}
                                                   : corpus_cases_of(targets, corpus, chosen, true);
  if (!guide) {
    SavedCases saved(from_corpus, catalog.lookup());
    search.run(saved);
  }

  const GenerationOptions generation{.seed = start.seed,
                                     .cases = options.cases,
                                     .time = {time_to_search(options)},
                                     .io_methods = chosen.io_methods(),
                                     .mutant = mutant,
                                     .guided = guide != nullptr,
                                     .has_gaps = has_gaps_in(recorder),
                                     .overtime = options.time ? Seconds{} : default_overtime};
  const auto cases = cases_to_search(targets, options, generation, guide.get(), from_corpus);
  FaultPlanCases with_faults(*cases, false);
  if (derives_later) {
    // Our own targets go first, and for longer if they come near the patch.
    auto& directed = dynamic_cast<DirectedCases&>(*cases);
    directed.pause_after(std::min(time_before_tests, *generation.time.length / 6) /
                         (guide->may_soon_reach_the_patch() ? 1 : 4));
    run_showing_progress(search, with_faults, recorder, generation.time);
    const bool is_over = search.is_stopping() || recorder.snapshot().interrupted;
    directed.go_on_with(guide->has_lines_left() && !is_over ? derive(guide->points_run())
                                                            : Targets{});
  }
  run_showing_progress(search, with_faults, recorder, generation.time);
  if (options.mutate) try_breakages(search, recorder, covering, generation);

  Summary summary = closing_summary(recorder, search);
  if (guide) leave_out_targets_beside_the_patch(summary);
  write_reports(summary, options);
  return summary;
}

}  // namespace streamcheck
