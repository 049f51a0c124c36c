// One report for all the logbooks in a campaign's folder.
#pragma once

#include "framework/commands/options.h"
#include "framework/engine/record/campaign_folder.h"

namespace streamcheck {

// Throws CannotTest if one report could not cover both.
void require_same_servers(const Summary& one, const Summary& other,
                          const std::filesystem::path& folder);

Summary whole_campaign(const CampaignFolder& folder, const Options& options, bool interrupted);

void write_report(const Summary& whole, const Options& options);

}  // namespace streamcheck
