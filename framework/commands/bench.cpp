#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "framework/commands/catalog.h"
#include "framework/commands/commands.h"
#include "framework/commands/summaries.h"
#include "framework/engine/execute/side_choice.h"
#include "framework/engine/execute/timed_runs.h"

namespace streamcheck {
namespace {

constexpr Seconds time_for_a_row{4};

bool is_in_memory(const std::filesystem::path& folder) {
  struct statfs status {};
  return statfs(folder.c_str(), &status) == 0 && status.f_type == TMPFS_MAGIC;
}

}  // namespace

Measurements bench_command(const Options& options) {
  Catalog catalog;
  const Targets targets = catalog.chosen_targets(options);
  if (options.size != 1 &&
      std::ranges::any_of(targets, [](const Target* target) { return !target->sql.empty(); })) {
    throw CannotTest("--size cannot scale a target that is written in SQL",
                     "Raise the upper ends of its parameters, which bench uses.");
  }
  const ChosenServers chosen(options, targets);
  const Server& server = chosen.servers().tested;
  const Summary start = opening_summary(options, chosen, targets);
  Measurements found{start.server, start.baseline, least_bench_rounds, {}, start.notes};
  if (is_in_memory(server.environment().folder()))
    found.notes.emplace_back("TMPDIR is in memory, so the cold figures are not those of a disk");

  Executor executor(chosen.servers());
  for (const Target* target : targets) {
    const SideChoice choice = choose_sides(executor, *target);
    if (!choice.skipped.empty()) {
      found.notes.push_back(fmt::format("{} is skipped: {}", target->name, choice.skipped));
      continue;
    }
    announce("measuring " + target->name);
    for (const bool cold : {true, false}) {
      if (cold && !server.has_direct_io()) continue;
      for (const std::string& method : chosen.io_methods()) {
        found.rows.push_back(measure(executor, *target, options.size,
                                     options.time.value_or(time_for_a_row),
                                     {target->name, method, cold, choice.sides}));
      }
    }
  }
  if (found.rows.empty())
    throw CannotTest("nothing was measured; " + found.notes.back(),
                     "Choose another target, or another install with --pg.");
  return found;
}

}  // namespace streamcheck
