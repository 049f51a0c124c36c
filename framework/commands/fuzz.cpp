#include <fmt/format.h>

#include "framework/commands/campaign_report.h"
#include "framework/commands/chosen_mutant.h"
#include "framework/commands/chosen_patch.h"
#include "framework/commands/chosen_tests.h"
#include "framework/commands/commands.h"
#include "framework/commands/output_checks.h"
#include "framework/commands/resumption.h"
#include "framework/commands/search_setup.h"
#include "framework/commands/summaries.h"
#include "framework/engine/record/logbook_writer.h"
#include "framework/engine/search/sources/fault_plan_cases.h"
#include "framework/engine/search/sources/saved_cases.h"
#include "framework/report/html.h"
#include "framework/report/progress.h"

namespace streamcheck {
namespace {

using namespace std::chrono_literals;

constexpr int confirming_replays = 10;
constexpr auto checkpoint_interval = 3s;
constexpr auto report_interval = 60s;
// Tests are recorded again at each start, as for a search of at most this time.
constexpr Seconds longest_time_for_tests = 10min;

GenerationOptions generation_for(const Options& options, const std::string& mutant,
                                 const Logbook& logbook) {
  const Seconds spent(logbook.summary.seconds - logbook.finished_seconds);
  return {.seed = logbook.summary.seed,
          .cases = options.cases,
          .time = {options.time ? std::optional(*options.time - spent) : std::nullopt},
          .io_methods = logbook.summary.io_methods,
          .mutant = mutant,
          .shard = options.shard,
          // What guidance keeps depends on timing, and --cases promises the same cases.
          .guided = !options.blind && !options.cases};
}

std::vector<Finding> left_unshrunk(std::vector<Finding> findings) {
  std::erase_if(findings, [](const Finding& finding) { return finding.replays > 0; });
  return findings;
}

void note_findings_of_earlier_texts(Summary& whole, const Targets& targets) {
  for (const Finding& finding : whole.findings) {
    const auto target = std::ranges::find(targets, finding.target, &Target::name);
    if (target == targets.end() || (*target)->sql == finding.smallest.sql) continue;
    whole.notes.push_back(
        fmt::format("{} is from an earlier text of {}; give another --out to leave it out",
                    finding.file.filename().string(), finding.target));
  }
}

// The user may have edited a test since.
void forget_cases_of_earlier_texts(SearchPositions& positions, const Targets& targets) {
  for (const Target* target : targets) {
    if (positions.contains(target->name))
      std::erase_if(positions[target->name].kept,
                    [&](const auto& kept) { return kept.second.sql != target->sql; });
  }
}

bool is_due(Stopwatch& since_last, Seconds interval) {
  if (since_last.elapsed() < interval) return false;
  since_last = {};
  return true;
}

}  // namespace

Summary fuzz_command(const Options& given) {
  const Options options = with_series_gathered(given);
  Catalog catalog;
  Targets targets = catalog.chosen_targets(options);
  const std::string mutant = checked_mutant(options.mutant.value_or(""));
  require_target_of_mutant(mutant, targets);
  const std::vector<SavedCase> corpus = catalog.load_corpus();
  const Properties properties = chosen_properties(options);
  require_writable_outputs(options);
  const std::shared_ptr<const Patch> patch = chosen_patch(options);
  if (patch && !patch->has_code()) return summary_without_a_server(options, patch);
  ChosenTests tests(options, patch.get());
  const ChosenServers chosen(options, targets, patch.get());

  const CampaignFolder folder(options.out, catalog.lookup());
  Logbook logbook = logbook_for(options, chosen, targets, patch, folder);
  logbook.summary.io_methods = chosen.io_methods();
  const Descriptor claim = folder.claim(logbook);
  folder.restore_cases(logbook);

  const Targets own_targets = targets;
  targets += tests.derive(
      chosen, catalog, logbook.summary.seed,
      options.time ? std::min(*options.time, longest_time_for_tests) : longest_time_for_tests);
  tests.add_to(logbook.summary);
  forget_cases_of_earlier_texts(logbook.positions, targets);

  Recorder recorder(logbook.summary, options.out);
  GenerationOptions generation = generation_for(options, mutant, logbook);
  generation.has_gaps = has_gaps_in(recorder);
  SearchOptions search_options = options_for_generated_cases(options, mutant);
  search_options.confirming_replays = confirming_replays;
  const auto guide = guide_for(patch.get(), options, chosen.io_methods(), catalog, search_options);
  // The folder must stand alone, so it gets its own copy of each finding's case.
  const std::vector<SourcedCase> from_corpus =
      options.no_corpus || logbook.summary.cases() > 0
          ? std::vector<SourcedCase>{}
          : corpus_cases_of(targets, corpus, chosen, false);
  const auto cases =
      cases_to_search(targets, options, generation, guide.get(), from_corpus, logbook.positions);
  FaultPlanCases with_faults(*cases, options.sweep);
  LogbookWriter writer(folder, logbook, recorder, [&] { return cases->positions(); });
  writer.save();

  Search search(chosen.servers(), {properties, {corpus, chosen.builds()}}, recorder,
                search_options);
  // A campaign that cannot write stops, and still shows what it has found.
  const auto try_to = [&](const std::function<void()>& write) {
    try {
      write();
    } catch (const CannotTest& error) {
      search.stop_for(error.problem);
    }
  };
  recorder.on_finding = [&] { try_to([&] { writer.save(); }); };
  recorder.on_first_failure = announce_finding;

  search.shrink_all(left_unshrunk(logbook.summary.findings), catalog.lookup());
  search.choose_sides_of(own_targets);
  if (!guide) {
    SavedCases saved(from_corpus, catalog.lookup());
    search.run(saved);
  }
  {
    Progress progress(generation.time);
    Stopwatch since_checkpoint;
    Stopwatch since_report;
    search.run(with_faults, [&] {
      progress.show(recorder.snapshot());
      if (is_due(since_checkpoint, checkpoint_interval)) try_to([&] { writer.save(); });
      if (is_due(since_report, report_interval))
        try_to([&] { write_report(whole_campaign(folder, options, true), options); });
    });
  }
  Summary whole = closing_summary(recorder, search);
  recorder.update([&](Summary& kept) { kept = whole; });
  try_to([&] {
    writer.close();
    whole = whole_campaign(folder, options, whole.interrupted);
    note_findings_of_earlier_texts(whole, targets);
    tests.add_to(whole);
    write_report(whole, options);
    announce("the report is " + (options.out / campaign_report_name).string());
  });
  whole.problems = recorder.snapshot().problems;
  return whole;
}

}  // namespace streamcheck
