#include <fmt/core.h>

#include "framework/commands/case_export.h"
#include "framework/commands/chosen_mutant.h"
#include "framework/commands/commands.h"
#include "framework/commands/output_checks.h"
#include "framework/commands/replay_debugging.h"
#include "framework/commands/search_setup.h"
#include "framework/commands/summaries.h"
#include "framework/commands/unmet_needs.h"
#include "framework/engine/record/timeline.h"
#include "framework/engine/search/sources/saved_cases.h"
#include "framework/evidence/runs.h"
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

void note_unfired_faults(const SavedCase& saved, const JudgedCase& judged, Recorder& recorder) {
  if (saved.tested.faults.empty() || !judged.execution) return;
  const std::optional<Run>& faulted = judged.execution->streamified.faulted;
  if (faulted && fired_kinds(*faulted) != 0) return;
  recorder.update([&](Summary& summary) {
    summary.other_gaps.push_back(
        {saved.tested.target, "no fault of " + saved.file.string() + " fired",
         "no fault of a saved case fired",
         "This build reads differently. Run the target, to aim faults at it."});
  });
}

void note_unreached_switches(const SavedCase& saved, const JudgedCase& judged, Recorder& recorder) {
  if (saved.tested.schedule.empty() || !judged.execution) return;
  const std::optional<Run>& run = judged.execution->streamified.faulted;
  if (run && std::ranges::any_of(run->actors, &ActorRun::has_begun)) return;
  recorder.update([&](Summary& summary) {
    summary.other_gaps.push_back(
        {saved.tested.target, "no switch of " + saved.file.string() + " let another session run",
         "the other sessions of a saved case never ran",
         "Compare its `schedule` with `replay --trace`, or run the target for new cases."});
  });
}

bool shows_its_failure(const SavedCase& saved, const Judgement& judgement) {
  return std::ranges::any_of(judgement.signatures(), [&](const std::string& signature) {
    return (saved.failure && saved.failure->signature == signature) ||
           (saved.known && saved.known->has_signature(signature));
  });
}

void print_trace(const SavedCase& saved, const JudgedCase& judged, const Options& options) {
  if (!judged.execution) return;
  constexpr std::size_t most_entries = 200;
  const Failure* failure = failure_of_interest(saved, judged.judgement);
  Timeline timeline = timeline_of(*judged.execution, failure);
  const bool is_cut =
      failure != nullptr && !options.verbose && timeline.streamified.size() > most_entries;
  fmt::print(options.json ? stderr : stdout, "{}{}\n\n{}", saved.file.string(),
             is_cut ? ", around the first difference; --verbose prints all" : "",
             trace_report(is_cut ? excerpt_of(timeline) : timeline, saved.tested,
                          judged.execution->script, !options.baseline.empty()));
}

// The first test that works, or else the first refusal.
class FirstExport {
 public:
  FirstExport(bool as_tap, bool has_several_cases)
      : as_tap_(as_tap), has_several_cases_(has_several_cases) {}

  void offer(const ReplayedCase& replayed) {
    const Judgement& judgement = replayed.judged.judgement;
    const auto is_new = [&](const Failure& failure) {
      return !failure.shared && !judgement.known_bug_of(failure);
    };
    if ((first_ && !first_->refusal) ||
        (has_several_cases_ && std::ranges::none_of(judgement.failures, is_new)))
      return;
    Export made = export_case(replayed, as_tap_);
    if (has_several_cases_)
      announce(
          fmt::format("{} gives {} test", replayed.saved.file.string(), made.refusal ? "no" : "a"));
    if (!first_ || !made.refusal) first_ = std::move(made);
  }

  [[nodiscard]] Export result() const {
    if (first_ || !has_several_cases_) return first_.value_or(Export{});
    return {"", Problem{"none of these cases shows a new bug",
                        "Give the file of the one that you want."}};
  }

 private:
  bool as_tap_;
  bool has_several_cases_;
  std::optional<Export> first_;
};

}  // namespace

Replayed replay_command(const Options& options) {
  Catalog catalog;
  std::vector<SavedCase> cases = catalog.load_cases(options.operands);
  require_writable_report(options.junit);
  const bool exports = options.sql || options.tap;
  const Targets targets = targets_of(cases, catalog);
  std::map<const SavedCase*, std::string> saved_mutants;
  for (SavedCase& saved : cases) {
    saved_mutants[&saved] = saved.tested.mutant;
    saved.tested.mutant = checked_mutant(options.mutant.value_or(saved.tested.mutant));
    require_target_of_mutant(saved.tested.mutant, targets);
  }
  const std::vector<SavedCase> known = catalog.load_corpus() + cases;
  const Properties properties = chosen_properties(options);

  const ChosenServers chosen(options, targets);
  Summary start = opening_summary(options, chosen, targets);
  start.origin = CaseOrigin::saved;
  // A folder may have cases for other releases.
  for (TargetTally& target : start.targets) {
    target.is_named = std::ranges::any_of(cases, [&](const SavedCase& saved) {
      return saved.tested.target == target.name &&
             std::ranges::count(options.operands, saved.file.string()) > 0;
    });
  }
  start.seed = cases.front().tested.seed;
  std::vector<SourcedCase> sourced_cases;
  for (SavedCase& saved : cases) {
    adapt_io_method(saved, chosen, start);
    sourced_cases.push_back({.tested = saved.tested, .saved = &saved, .keeps_its_file = true});
  }

  Recorder recorder(start, options.out);
  const Judge judge{properties, {known, chosen.builds()}};
  FirstExport exported(options.tap, cases.size() > 1);
  SearchOptions search_options{.fail_fast = options.fail_fast};
  search_options.on_sides_chosen = [&](const Target& target, const SideChoice& choice, Executor&) {
    for (const SavedCase& saved : cases) require_mutant_in_use(saved.tested.mutant, target, choice);
  };
  search_options.on_case_recorded = [&](const SourcedCase& sourced, const JudgedCase& judged,
                                        Executor& executor) {
    const SavedCase& saved = *sourced.saved;
    const Target& target = catalog.target_of(saved.tested);
    note_unfired_faults(saved, judged, recorder);
    note_unreached_switches(saved, judged, recorder);
    if (!shows_its_failure(saved, judged.judgement)) {
      recorder.update([&](Summary& summary) {
        add_unmet_needs(summary, saved, target, saved_mutants.at(&saved), options,
                        chosen.servers());
      });
    }
    if (exports) exported.offer({saved, target, judged, judge, executor});
    if (options.trace) print_trace(saved, judged, options);
    if (options.wait) replay_under_debugger(saved, target, judged, executor);
  };
  Search search(chosen.servers(), judge, recorder, search_options);
  SavedCases source(sourced_cases, catalog.lookup());
  search.run(source);
  const Export result = exports ? exported.result() : Export{};
  if (result.refusal) recorder.note_problem(*result.refusal);
  return {closing_summary(recorder, search), result.text};
}

}  // namespace streamcheck
