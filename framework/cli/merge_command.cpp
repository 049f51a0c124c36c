#include <fmt/core.h>

#include "framework/cli/campaign_report.h"
#include "framework/cli/catalog.h"
#include "framework/cli/commands.h"
#include "framework/cli/outputs.h"
#include "framework/model/errors.h"

namespace streamcheck {

int merge_command(const Options& options) {
  Catalog catalog;
  require_writable_outputs(options);
  const CampaignFolder folder(options.out, catalog.lookup());
  std::map<std::string, Logbook> furthest;
  for (Logbook& logbook : folder.logbooks()) furthest[logbook.file_name()] = std::move(logbook);

  std::set<std::string> changed;
  for (const std::string& source : options.operands) {
    const std::vector<Logbook> logbooks = CampaignFolder(source, catalog.lookup()).logbooks();
    if (logbooks.empty())
      throw CannotTest(fmt::format("{} holds no campaign", source),
                       "Give the --out folders of `streamcheck fuzz`.");
    for (const Logbook& logbook : logbooks) {
      if (!furthest.empty())
        require_same_servers(logbook.summary, furthest.begin()->second.summary, source);
      const auto [kept, is_new] = furthest.emplace(logbook.file_name(), logbook);
      if (is_new || absorb(kept->second, logbook)) changed.insert(kept->first);
    }
  }
  for (const std::string& name : changed) {
    const Descriptor claim = folder.claim(furthest.at(name));
    folder.restore_cases(furthest.at(name));
    folder.save(furthest.at(name));
  }
  return conclude(write_report(folder, options, false), options);
}

}  // namespace streamcheck
