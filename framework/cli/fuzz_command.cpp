#include <fmt/format.h>

#include "framework/cli/campaign_report.h"
#include "framework/cli/chosen_mutant.h"
#include "framework/cli/commands.h"
#include "framework/cli/outputs.h"
#include "framework/cli/resumption.h"
#include "framework/cli/summaries.h"
#include "framework/cli/testbed_setup.h"
#include "framework/engine/chronicler.h"
#include "framework/report/progress.h"

namespace streamcheck {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int confirming_replays = 10;
constexpr auto checkpoint_interval = 3s;
constexpr auto report_interval = 60s;

SearchOptions search_options_for(const Options& options, const std::string& mutant,
                                 const Logbook& logbook) {
  const std::chrono::duration<double> spent(logbook.summary.seconds - logbook.finished_seconds);
  return {.seed = logbook.summary.seed,
          .cases = options.cases,
          .time = options.time ? std::optional(*options.time - spent) : std::nullopt,
          .io_methods = logbook.summary.io_methods,
          .mutant = mutant,
          .shard = options.shard,
          // What guidance keeps depends on timing, and --cases promises the same cases.
          .guided = !options.blind && !options.cases,
          .sweep = options.sweep};
}

// Those that a killed run found and had no time to shrink.
void finish_findings(const Summary& resumed, Catalog& catalog, Testbed& testbed) {
  std::atomic<std::size_t> next{0};
  const auto work = [&](Runner& runner) {
    for (std::size_t index = next++; index < resumed.findings.size(); index = next++) {
      const Finding& finding = resumed.findings[index];
      if (finding.replays == 0)
        Examiner(testbed, runner).shrink_and_confirm(finding, catalog.target_of(finding.smallest));
    }
  };
  testbed.run_workers(work, [] {});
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

bool is_due(Clock::time_point& last, Clock::duration interval) {
  if (Clock::now() - last < interval) return false;
  last = Clock::now();
  return true;
}

}  // namespace

int fuzz_command(const Options& options) {
  Catalog catalog;
  const Targets targets = catalog.chosen_targets(options);
  const std::string mutant = checked_mutant(options.mutant.value_or(""));
  const std::vector<SavedCase> corpus = catalog.load_corpus();
  TestbedOptions judging = testbed_options(options, corpus);
  judging.confirming_replays = confirming_replays;
  require_writable_outputs(options);
  const ChosenServers chosen(options, targets);

  const CampaignFolder folder(options.out, catalog.lookup());
  Logbook logbook = logbook_for(options, chosen, targets, folder);
  logbook.summary.io_methods = chosen.io_methods();
  const Descriptor claim = folder.claim(logbook);
  folder.restore_cases(logbook);

  Testbed testbed(chosen.servers(), std::move(judging), logbook.summary);
  const SearchOptions search_options = search_options_for(options, mutant, logbook);
  Search search(testbed, targets, search_options, logbook.positions);
  Chronicler chronicler(folder, logbook, testbed, search);
  testbed.on_finding = [&] { chronicler.save(); };
  chronicler.save();

  finish_findings(logbook.summary, catalog, testbed);
  if (!options.no_corpus && logbook.summary.cases() == 0)
    replay_corpus(corpus, targets, chosen, testbed);
  {
    Progress progress(search_options.time);
    auto saved = Clock::now();
    auto reported = Clock::now();
    const auto work = [&](Runner& runner) {
      require_mutant_in_play(mutant, targets, testbed, runner);
      search.work(runner);
    };
    testbed.run_workers(work, [&] {
      progress.show(testbed.ledger().snapshot());
      if (is_due(saved, checkpoint_interval)) chronicler.save();
      if (is_due(reported, report_interval)) write_report(folder, options, true);
    });
  }
  const Summary own = closing_summary(testbed);
  chronicler.close(own);
  Summary whole = write_report(folder, options, own.interrupted);
  note_findings_of_earlier_texts(whole, targets);
  announce("the report is " + (options.out / "report.html").string());
  return conclude(whole, options);
}

}  // namespace streamcheck
