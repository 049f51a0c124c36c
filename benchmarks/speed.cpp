// The figures of docs/performance.md, on the default server.
//
//   speed [FIGURE...]
#include <fmt/core.h>

#include "benchmarks/benchmarks.h"
#include "framework/commands/catalog.h"
#include "framework/commands/chosen_servers.h"
#include "framework/engine/search/sources/fault_plan_cases.h"
#include "framework/system/interruption.h"
#include "properties/all.h"

namespace streamcheck {

BenchmarkSearch::BenchmarkSearch(const Server& server, SearchOptions options)
    : io_methods(server.io_methods()),
      recorder({}, server.environment().fresh_path()),
      search({server},
             {all_properties(),
              {Catalog().load_corpus(), {server.install().release, server.has_assertions()}}},
             recorder, std::move(options)) {}

Summary BenchmarkSearch::run(const Target& target, GenerationOptions generation) {
  if (generation.io_methods.empty()) generation.io_methods = io_methods;
  GeneratedCases cases({&target}, generation);
  FaultPlanCases with_faults(cases, false);
  search.run(with_faults);
  return recorder.snapshot();
}

}  // namespace streamcheck

int main(int argc, char** argv) {
  using namespace streamcheck;
  ignore_libpq_environment();
  catch_interruptions();
  const std::vector<std::pair<std::string, void (*)(const Server&)>> figures{
      {"monitor", monitor_overhead},
      {"growth", growth_with_size_and_cases},
      {"mutants", finding_mutants},
      {"guidance", guided_against_blind}};
  Catalog catalog;
  const Server server(find_install("", announce), catalog.chosen_targets({}), announce);
  for (const auto& [name, measure] : figures) {
    if (argc == 1 || std::count(argv + 1, argv + argc, name) > 0) measure(server);
    std::fflush(stdout);
  }
}
