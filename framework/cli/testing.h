// The parts that the commands which run cases share.
#pragma once

#include "framework/cli/chosen_servers.h"
#include "framework/engine/testbed.h"

namespace streamcheck {

// Refuse early what would otherwise fail only at the first finding, or at the end.
void require_writable_outputs(const Options& options);
void require_writable_report(const std::filesystem::path& file);
void write_junit(const Summary& summary, const Options& options);

Number seed_of(const Options& options);

TestbedOptions testbed_options(const Options& options, const std::vector<SavedCase>& corpus);

// Before any case has run.
Summary opening_summary(const Options& options, const ChosenServers& chosen,
                        const Targets& targets);

// A mutant that no chosen target would run must not look like one that survived.
void require_mutant_in_play(const std::string& mutant, const Targets& targets, Testbed& testbed,
                            Runner& runner);

// Runs the corpus cases of these targets, on all workers.
void replay_corpus(const std::vector<SavedCase>& corpus, const Targets& targets,
                   const ChosenServers& chosen, Testbed& testbed);

// The ledger's summary, with the streams that no target covers. Throws CannotTest if it would be
// a pass that means nothing.
Summary closing_summary(Testbed& testbed);

// Prints the summary as the options ask, and gives the exit status.
int conclude(const Summary& summary, const Options& options);

}  // namespace streamcheck
