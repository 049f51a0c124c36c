// The summary of a command, before its first case and after its last.
#pragma once

#include "framework/commands/chosen_servers.h"
#include "framework/engine/search/search.h"

namespace streamcheck {

Summary opening_summary(const Options& options, const ChosenServers& chosen,
                        const Targets& targets);

// The recorder's summary, with the streams that no target covers. Throws CannotTest if it would be
// a pass that means nothing.
Summary closing_summary(Recorder& recorder, const Search& search);

// After a search: the targets on which no fault fired, and users' events that never came.
void note_what_never_happened(Summary& summary, const Targets& targets);

}  // namespace streamcheck
