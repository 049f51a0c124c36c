#include "framework/commands/search_setup.h"

#include <fmt/core.h>

#include <random>

#include "framework/commands/chosen_mutant.h"
#include "framework/engine/conclude/gaps.h"
#include "framework/engine/execute/example_runs.h"
#include "framework/engine/search/patch_methods.h"
#include "framework/engine/search/sources/directed_cases.h"

namespace streamcheck {
namespace {

constexpr Number enough_faulted_runs = 40;

}  // namespace

Number seed_of(const Options& options) {
  constexpr Number short_enough_to_type = 1'000'000'000;
  return options.seed ? *options.seed : std::random_device()() % short_enough_to_type;
}

SearchOptions options_for_generated_cases(const Options& options, const std::string& mutant) {
  return {.jobs = options.jobs,
          .fail_fast = options.fail_fast,
          .on_sides_chosen = [mutant](const Target& target, const SideChoice& choice,
                                      Executor& executor) {
            require_mutant_in_use(mutant, target, choice);
            try_events_and_actors(executor.tested_cluster(), target, choice);
          }};
}

std::unique_ptr<PatchGuide> guide_for(const Patch* patch, const Options& options,
                                      const std::vector<std::string>& methods, Catalog& catalog,
                                      SearchOptions& search_options) {
  if (patch == nullptr || options.cases) return nullptr;
  auto guide = std::make_unique<PatchGuide>(*patch);
  search_options.io_method_of_examples = io_methods_near(*patch, methods).front();
  search_options.on_sides_chosen = [&guide = *guide, before = search_options.on_sides_chosen](
                                       const Target& target, const SideChoice& choice,
                                       Executor& executor) {
    before(target, choice, executor);
    guide.take_example(target, choice);
  };
  search_options.on_case_recorded =
      [&guide = *guide, &catalog, before = search_options.on_case_recorded](
          const SourcedCase& sourced, const JudgedCase& judged, Executor& executor) {
        if (before) before(sourced, judged, executor);
        guide.take(catalog.target_of(sourced.tested), sourced, judged);
      };
  return guide;
}

std::unique_ptr<CaseSource> cases_to_search(const Targets& targets, const Options& options,
                                            const GenerationOptions& generation, PatchGuide* guide,
                                            const std::vector<SourcedCase>& from_corpus,
                                            const SearchPositions& start) {
  if (guide == nullptr) return std::make_unique<GeneratedCases>(targets, generation, start);
  return std::make_unique<DirectedCases>(targets, !options.operands.empty(), *guide, generation,
                                         from_corpus, start);
}

void announce_finding(const Finding& finding) {
  announce(fmt::format("found {}: {}", finding.failure.signature, finding.failure.message));
}

std::function<bool(const Target&)> has_gaps_in(Recorder& recorder) {
  return [&recorder](const Target& target) {
    return recorder.update([&](Summary& summary) {
      const TargetTally& tally = tally_of(summary, target.name);
      return tally.faulted_runs < enough_faulted_runs ||
             std::ranges::any_of(gaps_of(summary, tally), &Gap::needs_more_cases);
    });
  };
}

std::vector<SourcedCase> corpus_cases_of(const Targets& targets,
                                         const std::vector<SavedCase>& corpus,
                                         const ChosenServers& chosen, bool keep_their_files) {
  std::vector<SourcedCase> cases;
  for (const SavedCase& saved : corpus) {
    const auto target = std::ranges::find(targets, saved.tested.target, &Target::name);
    if (target == targets.end() || (*target)->sql != saved.tested.sql) continue;
    cases.push_back({chosen.adapted(saved.tested), &saved, true, keep_their_files});
  }
  return cases;
}

}  // namespace streamcheck
