// What the commands that search have in common before they start.
#pragma once

#include "framework/commands/catalog.h"
#include "framework/commands/chosen_servers.h"
#include "framework/engine/search/patch_guide.h"
#include "framework/engine/search/search.h"
#include "framework/engine/search/sources/generated_cases.h"

namespace streamcheck {

Number seed_of(const Options& options);

// For `run` and `fuzz`. Before a target's first case, they check the mutant and a user's events.
SearchOptions options_for_generated_cases(const Options& options, const std::string& mutant);

// Null without a patch, and under --cases, which promises the same cases while what a guide keeps
// depends on timing. Otherwise `search_options` come to report to it.
std::unique_ptr<PatchGuide> guide_for(const Patch* patch, const Options& options,
                                      const std::vector<std::string>& methods, Catalog& catalog,
                                      SearchOptions& search_options);

// With a guide they are directed at its patch, and the corpus's are among them.
std::unique_ptr<CaseSource> cases_to_search(const Targets& targets, const Options& options,
                                            const GenerationOptions& generation, PatchGuide* guide,
                                            const std::vector<SourcedCase>& from_corpus,
                                            const SearchPositions& start = {});

// On standard error at once, whatever becomes of the reports.
void announce_finding(const Finding& finding);

// Would more cases of a target fill a gap, or are its faulted runs still few?
std::function<bool(const Target&)> has_gaps_in(Recorder& recorder);

// The corpus cases of these targets. They point into `corpus`.
std::vector<SourcedCase> corpus_cases_of(const Targets& targets,
                                         const std::vector<SavedCase>& corpus,
                                         const ChosenServers& chosen, bool keep_their_files);

}  // namespace streamcheck
