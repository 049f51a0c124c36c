#include "framework/commands/campaign_report.h"

#include <fmt/core.h>

#include "framework/commands/summaries.h"
#include "framework/engine/conclude/patch_coverage.h"
#include "framework/engine/record/stored_patch.h"
#include "framework/model/errors.h"
#include "framework/report/html.h"
#include "framework/report/mail.h"
#include "framework/system/files.h"

namespace streamcheck {

void require_same_servers(const Summary& one, const Summary& other,
                          const std::filesystem::path& folder) {
  if (!have_the_same_patch(one, other)) {
    throw CannotTest(fmt::format("{} holds a campaign {}", folder.string(),
                                 !one.patch    ? "without --patch"
                                 : other.patch ? "on another patch"
                                               : "with --patch"),
                     "Keep each in a folder of its own.");
  }
  if (one.server.version == other.server.version && one.baseline.version == other.baseline.version)
    return;
  const auto servers = [](const Summary& summary) {
    return summary.server.version +
           (summary.has_baseline() ? " against " + summary.baseline.version : "");
  };
  throw CannotTest(fmt::format("{} holds a campaign on PostgreSQL {}, not {}", folder.string(),
                               servers(one), servers(other)),
                   "Keep each in a folder of its own.");
}

Summary whole_campaign(const CampaignFolder& folder, const Options& options, bool interrupted) {
  Summary whole = combined(folder.logbooks());
  apply_report_options(whole, options);
  whole.interrupted = interrupted;
  leave_out_targets_beside_the_patch(whole);
  return whole;
}

void write_report(const Summary& whole, const Options& options) {
  write_output_file(options.out / campaign_report_name, html_report(whole));
  write_output_file(options.out / mail_file_name, mail_summary(whole));
}

}  // namespace streamcheck
