#include "framework/commands/resumption.h"

#include <fmt/format.h>

#include "framework/commands/campaign_report.h"
#include "framework/commands/chosen_mutant.h"
#include "framework/commands/search_setup.h"
#include "framework/commands/summaries.h"
#include "framework/engine/record/stored_patch.h"
#include "framework/model/stable_hash.h"
#include "framework/system/files.h"

namespace streamcheck {
namespace {

std::string command_digest(const Options& options, const Targets& targets) {
  std::set<std::string> names;
  for (const Target* target : targets) names.insert(target->name + target->sql);
  // All targets stay all targets when a release adds one.
  if (options.operands.empty()) names.clear();
  names.insert(options.tests.begin(), options.tests.end());
  for (const auto& [name, value] : options.settings) names.insert(name + "=" + value);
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

// A logbook of an earlier release names only the server. Its libraries are then told by their age.
bool is_rebuilt(const BuildName& stored, const Server& server,
                const std::filesystem::path& logbook) {
  if (stored.id == server.name().id) return false;
  if (!server.name().has_id(stored.id)) return true;
  const std::vector<std::filesystem::path> modules = modules_of(server.install());
  return !server.install().is_provisioned &&
         std::any_of(modules.begin() + 1, modules.end(), [&](const std::filesystem::path& library) {
           return last_write_time(library) > last_write_time(logbook);
         });
}

// The report adds up all of a folder's logbooks, of which another host's has other builds.
void require_same_builds(const Logbook& stored, const Logbook& fresh, bool is_resumed,
                         const Servers& servers, const std::filesystem::path& folder) {
  const auto has_changed = [&](const BuildName& build, const Server* server) {
    return server != nullptr && (is_resumed || build.path == server->name().path) &&
           is_rebuilt(build, *server, folder / stored.file_name());
  };
  if (!(is_resumed && stored.build != fresh.build) &&
      !has_changed(stored.summary.server, &servers.tested) &&
      !has_changed(stored.summary.baseline, servers.baseline))
    return;
  throw CannotTest(
      fmt::format(
          "the server or one of its libraries has been rebuilt since the campaign in {} began",
          folder.string()),
      "Give another --out. `streamcheck replay` tries the old findings on the new build.");
}

}  // namespace

Logbook logbook_for(const Options& options, const ChosenServers& chosen, const Targets& targets,
                    const std::shared_ptr<const Patch>& patch, const CampaignFolder& folder) {
  Logbook fresh{command_digest(options, targets), build_digest(chosen.servers()), 0,
                opening_summary(options, chosen, targets)};
  fresh.summary.seed = seed_of(options);
  fresh.summary.patch = patch;
  if (patch) fresh.summary.notes += patch->notes;

  const auto is_resumed = [&](const Logbook& stored) {
    return stored.command == fresh.command &&
           stored.summary.seed == options.seed.value_or(stored.summary.seed);
  };
  std::vector<Logbook> logbooks = folder.logbooks();
  for (const Logbook& stored : logbooks) {
    require_same_servers(stored.summary, fresh.summary, options.out);
    require_same_builds(stored, fresh, is_resumed(stored), chosen.servers(), options.out);
  }
  for (Logbook& stored : logbooks) {
    if (!is_resumed(stored)) continue;
    if (!stored.summary.server.id.empty()) {
      stored.summary.server = fresh.summary.server;
      stored.summary.baseline = fresh.summary.baseline;
    }
    announce(fmt::format("resuming after {} cases and {:.0f} s", stored.summary.cases(),
                         stored.summary.seconds));
    stored.summary.install_arguments = fresh.summary.install_arguments;
    stored.summary.settings = options.settings;
    apply_report_options(stored.summary, options);
    if (patch) stored.summary = in_terms_of(patch, std::move(stored.summary));
    stored.summary.other_gaps = fresh.summary.other_gaps;
    stored.summary.problems = fresh.summary.problems;
    // It gets another try, and the case that broke it comes first.
    for (TargetTally& target : stored.summary.targets) target.broken = {};
    return stored;
  }
  return fresh;
}

}  // namespace streamcheck
