#include <fmt/core.h>

#include "benchmarks/benchmarks.h"
#include "framework/engine/bench.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

using namespace std::chrono_literals;

struct Hunt {
  double find_seconds = 0;  // the whole budget, if it was not found
  double shrink_seconds = 0;
  Number cases = 0;
};

// Until the first finding that is no known bug. Shrinking that is optional, and other findings are
// not shrunk at all.
Hunt hunt(const Server& server, const Target& target, const Mutant& mutant, SearchOptions options,
          bool shrinks) {
  options.mutant = mutant.name;
  options.time = 60s;
  const auto started = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  };
  std::optional<Finding> found;
  Hunt result{options.time->count()};
  std::mutex mutex;
  run_search(server, target, options, 2, [&](Testbed& testbed) {
    testbed.shrink_time = {};
    testbed.on_finding = [&] {
      const Summary summary = testbed.ledger().snapshot();
      const auto fresh = std::ranges::find_if(
          summary.findings, [&](const Finding& finding) { return summary.fails(finding); });
      const std::lock_guard lock(mutex);
      if (found || fresh == summary.findings.end()) return;
      found = *fresh;
      result = {elapsed(), 0, summary.cases()};
      testbed.stop();
    };
  });
  if (found && shrinks) {
    run_search(server, target, {.cases = 0}, 1, [&](Testbed& testbed) {
      Runner runner({server});
      testbed.ledger().count(*found);
      result.shrink_seconds =
          seconds_of([&] { Examiner(testbed, runner).shrink_and_confirm(*found, target); });
    });
  }
  return result;
}

template <typename Visit>
void for_each_mutant(Visit visit) {
  for (const Target& target : all_targets()) {
    for (const Mutant& mutant : target.mutants) visit(target, mutant);
  }
}

}  // namespace

void finding_mutants(const Server& server) {
  std::vector<double> finds;
  std::vector<double> shrinks;
  for_each_mutant([&](const Target& target, const Mutant& mutant) {
    fmt::print("  {:<42}", mutant.name);
    for (Number seed = 1; seed <= 5; ++seed) {
      const Hunt result = hunt(server, target, mutant, {.seed = seed}, seed == 1);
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
            hunt(server, target, mutant, {.seed = seed, .guided = guided}, false).cases;
    }
    fmt::print("  {:<42} blind {:5}  guided {:5}\n", mutant.name, cases[0], cases[1]);
    std::fflush(stdout);
    totals = {totals[0] + cases[0], totals[1] + cases[1]};
  });
  fmt::print("cases to find every mutant on three seeds: blind {}, guided {}\n", totals[0],
             totals[1]);
}

}  // namespace streamcheck
