#include "framework/commands/resumption.h"

#include <fmt/format.h>

#include "framework/commands/campaign_report.h"
#include "framework/commands/chosen_mutant.h"
#include "framework/commands/search_setup.h"
#include "framework/commands/summaries.h"
#include "framework/model/stable_hash.h"
#include "framework/system/files.h"

namespace streamcheck {
namespace {

std::string command_digest(const Options& options, const Targets& targets) {
  std::set<std::string> names;
  for (const Target* target : targets) names.insert(target->name + target->sql);
  // All targets stay all targets when a release adds one.
  if (options.operands.empty()) names.clear();
  const std::string decisive =
      fmt::format("{} {} {} {}/{} {} {}", fmt::join(names, ","), fmt::join(options.io_methods, ","),
                  fmt::join(options.properties, ","), options.shard.index, options.shard.count,
                  options.sweep, checked_mutant(options.mutant.value_or("")));
  return fmt::format("{:08x}", stable_hash(decisive) >> 32U);
}

std::string build_digest(const Servers& servers) {
  std::uint64_t hash = stable_hash("");
  for (const Server* server : {&servers.tested, servers.baseline}) {
    if (server != nullptr)
      hash = stable_hash(read_file(server->install().bin_folder / "postgres"), hash);
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace

Logbook logbook_for(const Options& options, const ChosenServers& chosen, const Targets& targets,
                    const CampaignFolder& folder) {
  Logbook fresh{command_digest(options, targets), build_digest(chosen.servers()), 0,
                opening_summary(options, chosen, targets)};
  fresh.summary.seed = seed_of(options);

  for (Logbook& stored : folder.logbooks()) {
    require_same_servers(stored.summary, fresh.summary, options.out);
    if (stored.command != fresh.command ||
        stored.summary.seed != options.seed.value_or(stored.summary.seed))
      continue;
    if (stored.build != fresh.build) {
      throw CannotTest(
          fmt::format("the server has been rebuilt since the campaign in {} began",
                      options.out.string()),
          "Give another --out. `streamcheck replay` tries the old findings on the new build.");
    }
    announce(fmt::format("resuming after {} cases and {:.0f} s", stored.summary.cases(),
                         stored.summary.seconds));
    stored.summary.install_arguments = fresh.summary.install_arguments;
    apply_report_options(stored.summary, options);
    stored.summary.other_gaps = fresh.summary.other_gaps;
    // It gets another try, and the case that broke it comes first.
    for (TargetTally& target : stored.summary.targets) target.broken = {};
    return stored;
  }
  return fresh;
}

}  // namespace streamcheck
