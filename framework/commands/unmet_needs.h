#pragma once

#include "framework/commands/chosen_servers.h"
#include "framework/model/summaries/summary.h"

namespace streamcheck {

// For a saved case that has not shown its failure: says what it was found with and now lacks. What
// the user has chosen otherwise is a note, and what they may have forgotten a gap.
void add_unmet_needs(Summary& summary, const SavedCase& saved, const Target& target,
                     const std::string& saved_mutant, const Options& options,
                     const Servers& servers);

}  // namespace streamcheck
