#include <fmt/core.h>

#include "benchmarks/benchmarks.h"
#include "framework/engine/conclude/bugs.h"
#include "framework/engine/execute/timed_runs.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

using namespace std::chrono_literals;

struct TimeToFind {
  double find_seconds = 0;  // the whole budget, if it was not found
  double shrink_seconds = 0;
  Number cases = 0;
};

// Until the first finding that is no known bug. Shrinking that is optional, and other findings are
// not shrunk at all.
TimeToFind time_to_find(const Server& server, const Target& target, const Mutant& mutant,
                        GenerationOptions generation, bool shrinks) {
  generation.mutant = mutant.name;
  generation.time = {60s};
  std::optional<Finding> found;
  TimeToFind result{generation.time.length->count()};
  std::mutex mutex;
  BenchmarkSearch finding(server, {.jobs = 2, .fail_fast = true, .shrink_time = {}});
  finding.recorder.on_finding = [&] {
    const Summary summary = finding.recorder.snapshot();
    const auto fresh = std::ranges::find_if(
        summary.findings, [&](const Finding& each) { return fails_the_run(summary, each); });
    const std::lock_guard lock(mutex);
    if (found || fresh == summary.findings.end()) return;
    found = *fresh;
    result = {generation.time.used.elapsed().count(), 0, summary.cases()};
  };
  finding.run(target, generation);
  if (!found || !shrinks) return result;

  BenchmarkSearch shrinking(server, {});
  shrinking.recorder.count(*found);
  result.shrink_seconds = seconds_of([&] {
    shrinking.search.shrink_all({*found}, [&](const Case&) -> const Target& { return target; });
  });
  return result;
}

template <typename Visit>
void for_each_mutant(Visit visit) {
  for (const Target& target : all_targets()) {
    for (const Mutant& mutant : target.mutants) {
      if (!mutant.property.empty()) visit(target, mutant);
    }
  }
}

}  // namespace

void finding_mutants(const Server& server) {
  std::vector<double> finds;
  std::vector<double> shrinks;
  for_each_mutant([&](const Target& target, const Mutant& mutant) {
    fmt::print("  {:<42}", mutant.name);
    for (Number seed = 1; seed <= 5; ++seed) {
      const TimeToFind result = time_to_find(server, target, mutant, {.seed = seed}, seed == 1);
      finds.push_back(result.find_seconds);
      if (seed == 1) shrinks.push_back(result.shrink_seconds);
      fmt::print(" {:5.1f}", result.find_seconds);
    }
    fmt::print("   shrunk in {:.1f}\n", shrinks.back());
    std::fflush(stdout);
  });
  fmt::print("seconds to find a mutant: median {:.1f}, longest {:.1f}\n", spread_of(finds).median,
             spread_of(finds).max);
  fmt::print("seconds to shrink: median {:.1f}, longest {:.1f}\n", spread_of(shrinks).median,
             spread_of(shrinks).max);
}

void guided_against_blind(const Server& server) {
  std::array<Number, 2> totals{};
  for_each_mutant([&](const Target& target, const Mutant& mutant) {
    std::array<Number, 2> cases{};
    for (Number seed = 1; seed <= 3; ++seed) {
      for (const bool guided : {false, true})
        cases.at(guided) +=
            time_to_find(server, target, mutant, {.seed = seed, .guided = guided}, false).cases;
    }
    fmt::print("  {:<42} blind {:5}  guided {:5}\n", mutant.name, cases[0], cases[1]);
    std::fflush(stdout);
    totals = {totals[0] + cases[0], totals[1] + cases[1]};
  });
  fmt::print("cases to find every mutant on three seeds: blind {}, guided {}\n", totals[0],
             totals[1]);
}

}  // namespace streamcheck
