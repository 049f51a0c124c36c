#include <fmt/core.h>

#include "benchmarks/benchmarks.h"
#include "framework/engine/execute/timed_runs.h"
#include "framework/model/names.h"
#include "framework/sql/sql_target.h"
#include "framework/system/files.h"
#include "properties/all.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

const Target& target_named(const char* name) {
  return *find_named(all_targets(), name);
}

// Each sample is the time of `first` over that of `second`.
void print_ratio(const std::string& figure, int rounds, const std::function<double()>& first,
                 const std::function<double()>& second) {
  std::vector<double> ratios;
  for (int round = 0; round < rounds; ++round) ratios.push_back(first() / second());
  const Spread spread = spread_of(ratios);
  fmt::print("{}: {:.2f}x ({:.2f} to {:.2f})\n", figure, spread.median, spread.min, spread.max);
}

double seconds_to_judge(Executor& executor, const Target& target, const std::vector<Case>& cases) {
  const Judge judge{all_properties()};
  return seconds_of([&] {
    for (const Case& tested : cases)
      std::ignore = judge.of_case(executor.execute(tested, target, {}).value());
  });
}

Number resident_kb() {
  const std::string status = read_file("/proc/self/status");
  return std::stoll(status.substr(status.find("RssAnon:") + std::size("RssAnon:")));
}

}  // namespace

void monitor_overhead(const Server& server) {
  const Target target = sql::target_from_sql(
      "-- streamcheck: relations t\n-- streamcheck: setup\nCREATE TABLE t AS SELECT id, "
      "repeat('x', 100) FROM generate_series(1, 200000) id; VACUUM t;\n"
      "-- streamcheck: operation read-only\nSELECT count(*) FROM t;",
      "scan.sql");
  Case tested = example_of(target, 1);
  tested.settings["shared_buffers"] = Number{16'384};
  tested.cached = {
      {"t", {{"first", Number{0}}, {"count", max_block_number}, {"stride", Number{1}}}}};
  const Script script = target.script(tested);
  ReusedCluster reused(server);
  const auto scan = [&](bool recording) {
    return time_steps(reused, {tested, target, script}, {Reader::real, recording}).elapsed_ms;
  };
  scan(false);
  print_ratio(
      "a warm sequential scan's time, monitor on against off", 101, [&] { return scan(true); },
      [&] { return scan(false); });
}

void growth_with_size_and_cases(const Server& server) {
  const Target& target = target_named("seq-scan");
  Executor executor({server});
  const auto at_scale = [&](Number scale) {
    return seconds_to_judge(executor, target, std::vector(20, example_of(target, scale)));
  };
  at_scale(1);
  print_ratio(
      "time of a case with 1000 blocks against 100", 5, [&] { return at_scale(25); },
      [&] {
        Case small = example_of(target, 1);
        small.fixture["blocks"] = Number{100};
        return seconds_to_judge(executor, target, std::vector(20, small));
      });
  for (const Number cases : {300, 3000}) {
    BenchmarkSearch(server, {2}).run(target_named("prewarm"), {.seed = 1, .cases = cases});
    fmt::print("driver memory after {} more cases: {} kB\n", cases, resident_kb());
  }
}

}  // namespace streamcheck
