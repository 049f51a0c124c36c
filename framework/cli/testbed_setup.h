// What comes before the search in every command that judges cases.
#pragma once

#include "framework/cli/chosen_servers.h"
#include "framework/engine/testbed.h"

namespace streamcheck {

Number seed_of(const Options& options);

TestbedOptions testbed_options(const Options& options, const std::vector<SavedCase>& corpus);

// Runs the corpus cases of these targets, on all workers.
void replay_corpus(const std::vector<SavedCase>& corpus, const Targets& targets,
                   const ChosenServers& chosen, Testbed& testbed);

}  // namespace streamcheck
