#include <fmt/core.h>

#include "framework/commands/chosen_mutant.h"
#include "framework/commands/chosen_patch.h"
#include "framework/commands/commands.h"
#include "framework/commands/output_checks.h"
#include "framework/commands/search_setup.h"
#include "framework/commands/summaries.h"
#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/patch_coverage.h"
#include "framework/engine/search/sources/broken_cases.h"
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
// Of the whole time under --mutate, the search has one part and the breakages the rest.
constexpr int parts_under_mutate = 3;
constexpr int parts_of_search_per_survey = 5;

std::optional<Seconds> time_to_search(const Options& options) {
  if (options.time) return *options.time / (options.mutate ? parts_under_mutate : 1);
  return options.cases ? std::nullopt : std::optional(default_time);
}

void run_showing_progress(Search& search, CaseSource& source, Recorder& recorder,
                          const TimeBudget& time) {
  Progress progress(time);
  search.run(source, [&] { progress.show(recorder.snapshot()); });
}

// Runs all targets briefly and without faults, to see which enter the patch's functions. Those
// share the time. If none does, all go on, since a rarer case still may.
void survey_targets(Search& search, Recorder& recorder, Targets& targets,
                    GenerationOptions& generation, bool may_leave_out) {
  GenerationOptions brief{.seed = generation.seed + 1,
                          .time = {*generation.time.length / parts_of_search_per_survey},
                          .io_methods = generation.io_methods,
                          .mutant = generation.mutant};
  GeneratedCases cases(targets, brief);
  run_showing_progress(search, cases, recorder, generation.time);
  recorder.update([&](Summary& summary) {
    generation.shares = shares_of_patch(summary);
    if (generation.shares.empty() || !may_leave_out) return;
    std::set<std::string> chosen = targets_worth_the_time(summary);
    for (const Finding& bug : bugs_of(summary)) {
      if (fails_the_run(summary, bug)) chosen.insert(bug.target);
    }
    std::erase_if(targets, [&](const Target* target) {
      TargetTally& tally = tally_of(summary, target->name);
      if (chosen.contains(target->name) || !tally.skipped.empty()) return false;
      tally.skipped = generation.shares.contains(target->name) ? "it only brushes the patch"
                                                               : "it does not reach the patch";
      tally.baseline_streams = false;
      return true;
    });
  });
}

void try_breakages(Search& search, Recorder& recorder, const TellingCases& telling,
                   const GenerationOptions& searched) {
  GenerationOptions options{.seed = searched.seed,
                            .cases = searched.cases,
                            .io_methods = searched.io_methods,
                            .mutant = searched.mutant};
  if (searched.time.length) options.time.length = *searched.time.length * (parts_under_mutate - 1);
  BrokenCases cases(recorder.snapshot(), telling, options);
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
  if (patch && !patch->has_code()) {
    Summary summary = summary_without_a_server(options);
    summary.patch = patch;
    return summary;
  }

  const ChosenServers chosen(options, targets, patch.get());
  Summary start = opening_summary(options, chosen, targets);
  start.seed = seed_of(options);
  start.patch = patch;
  if (patch) start.notes += patch->notes;
  Recorder recorder(start, options.out);
  recorder.on_first_failure = announce_finding;
  TellingCases telling;
  SearchOptions search_options = options_for_generated_cases(options, mutant);
  if (options.mutate) {
    search_options.on_case_recorded = [&](const SourcedCase& sourced, const JudgedCase& judged,
                                          Executor&) {
      if (judged.execution)
        telling.add(catalog.target_of(sourced.tested), *judged.execution, sourced.is_rare);
    };
  }
  Search search(chosen.servers(), {properties, {corpus, chosen.builds()}}, recorder,
                search_options);
  search.choose_sides_of(targets);
  if (!options.no_corpus) {
    SavedCases saved(corpus_cases_of(targets, corpus, chosen, true), catalog.lookup());
    search.run(saved);
  }

  // What is surveyed and what guidance keeps depend on timing, and --cases promises the same cases.
  const bool follows_patch = patch && !options.cases;
  GenerationOptions generation{.seed = start.seed,
                               .cases = options.cases,
                               .time = {time_to_search(options)},
                               .io_methods = chosen.io_methods(),
                               .mutant = mutant,
                               .guided = follows_patch,
                               .has_gaps = has_gaps_in(recorder),
                               .overtime = options.time ? Seconds{} : default_overtime};
  if (follows_patch && targets.size() > 1 && !patch->may_be_anywhere)
    survey_targets(search, recorder, targets, generation, options.operands.empty());
  GeneratedCases generated(targets, generation);
  FaultPlanCases with_faults(generated, false);
  run_showing_progress(search, with_faults, recorder, generation.time);
  if (options.mutate) try_breakages(search, recorder, telling, generation);

  Summary summary = closing_summary(recorder, search);
  write_reports(summary, options);
  return summary;
}

}  // namespace streamcheck
