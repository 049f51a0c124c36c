// The summary of a command, before its first case and after its last.
#pragma once

#include "framework/commands/chosen_servers.h"
#include "framework/engine/search/search.h"

namespace streamcheck {

// Those that no campaign stores.
void apply_report_options(Summary& summary, const Options& options);

Summary opening_summary(const Options& options, const ChosenServers& chosen,
                        const Targets& targets);

// For a command that has nothing to run.
Summary summary_without_a_server(const Options& options, std::shared_ptr<const Patch> patch);

// The recorder's summary, with the streams that no target covers, and with a problem if it would be
// a pass that means nothing.
Summary closing_summary(Recorder& recorder, const Search& search);

}  // namespace streamcheck
