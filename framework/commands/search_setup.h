// What the commands that search have in common before they start.
#pragma once

#include "framework/commands/catalog.h"
#include "framework/commands/chosen_servers.h"
#include "framework/engine/search/search.h"

namespace streamcheck {

Number seed_of(const Options& options);

// For `run` and `fuzz`. Before a target's first case, they check the mutant and a user's events.
SearchOptions options_for_generated_cases(const Options& options, const std::string& mutant);

// On standard error at once, whatever becomes of the reports.
void announce_finding(const Finding& finding);

// Would more cases of a target fill a gap, or are its faulted runs still few?
std::function<bool(const Target&)> has_gaps_in(Recorder& recorder);

// The corpus cases of these targets. They point into `corpus`.
std::vector<SourcedCase> corpus_cases_of(const Targets& targets,
                                         const std::vector<SavedCase>& corpus,
                                         const ChosenServers& chosen, bool keep_their_files);

}  // namespace streamcheck
