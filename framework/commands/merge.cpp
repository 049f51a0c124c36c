#include <fmt/core.h>

#include "framework/commands/campaign_report.h"
#include "framework/commands/catalog.h"
#include "framework/commands/commands.h"
#include "framework/commands/output_checks.h"
#include "framework/model/errors.h"
#include "framework/system/interruption.h"

namespace streamcheck {

Summary merge_command(const Options& options) {
  end_at_interruptions();
  Catalog catalog;
  require_writable_outputs(options);
  const CampaignFolder folder(options.out, catalog.lookup());
  std::vector<Logbook> present = folder.logbooks();

  std::vector<Logbook> copies = present;
  for (const std::string& source : options.operands) {
    const std::vector<Logbook> logbooks = CampaignFolder(source, catalog.lookup()).logbooks();
    if (logbooks.empty())
      throw CannotTest(fmt::format("{} holds no campaign", source),
                       "Give the --out folders of `streamcheck fuzz`.");
    copies += logbooks;
    for (const Logbook& logbook : logbooks)
      require_same_servers(logbook.summary, copies.front().summary, source);
  }
  for (const Logbook& logbook : merged(copies)) {
    const auto before = std::ranges::find(present, logbook.file_name(), &Logbook::file_name);
    if (before != present.end() && !absorb(*before, logbook)) continue;
    const Descriptor claim = folder.claim(logbook);
    folder.restore_cases(logbook);
    folder.save(logbook);
  }
  Summary whole = whole_campaign(folder, options, false);
  try {
    write_report(whole, options);
  } catch (const CannotTest& error) {
    whole.problems.push_back(error.problem);
  }
  return whole;
}

}  // namespace streamcheck
