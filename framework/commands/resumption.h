// Which logbook a `fuzz` command goes on with.
#pragma once

#include "framework/commands/chosen_servers.h"
#include "framework/engine/record/campaign_folder.h"

namespace streamcheck {

// The one that the same command has left in the folder, or else a new one.
Logbook logbook_for(const Options& options, const ChosenServers& chosen, const Targets& targets,
                    const std::shared_ptr<const Patch>& patch, const CampaignFolder& folder);

}  // namespace streamcheck
