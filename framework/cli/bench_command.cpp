#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "framework/cli/commands.h"
#include "framework/cli/summaries.h"
#include "framework/engine/bench.h"
#include "framework/report/bench_report.h"

namespace streamcheck {
namespace {

bool is_in_memory(const std::filesystem::path& folder) {
  struct statfs status {};
  return statfs(folder.c_str(), &status) == 0 && status.f_type == TMPFS_MAGIC;
}

}  // namespace

int bench_command(const Options& options) {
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
  Measurements found{start.server, start.baseline, bench_rounds, {}, start.notes};
  if (is_in_memory(server.site().folder()))
    found.notes.emplace_back("TMPDIR is in memory, so the cold figures are not those of a disk");

  Runner runner(chosen.servers());
  for (const Target* target : targets) {
    const Calibration calibration = calibrate(runner, *target);
    if (!calibration.skipped.empty()) {
      found.notes.push_back(fmt::format("{} is skipped: {}", target->name, calibration.skipped));
      continue;
    }
    announce("measuring " + target->name);
    for (const bool cold : {true, false}) {
      if (cold && !server.has_direct_io()) continue;
      for (const std::string& method : chosen.io_methods()) {
        found.rows.push_back(measure(runner, *target, options.size,
                                     {target->name, method, cold, calibration.sides}));
      }
    }
  }
  if (found.rows.empty())
    throw CannotTest("nothing was measured; " + found.notes.back(),
                     "Choose another target, or another install with --pg.");
  fmt::print("{}", options.json ? json_bench_report(found) : terminal_bench_report(found));
  return status_held;
}

}  // namespace streamcheck
