// One report for all the logbooks in a campaign's folder.
#pragma once

#include "framework/commands/options.h"
#include "framework/engine/record/campaign_folder.h"

namespace streamcheck {

// Throws CannotTest if one report could not cover both.
void require_same_servers(const Summary& one, const Summary& other,
                          const std::filesystem::path& folder);

// Gives the summary that report.html shows.
Summary write_report(const CampaignFolder& folder, const Options& options, bool interrupted);

}  // namespace streamcheck
