// The figures of docs/performance.md, on the default server.
//
//   speed [FIGURE...]
#include <fmt/core.h>

#include "benchmarks/benchmarks.h"
#include "framework/cli/catalog.h"
#include "framework/cli/chosen_servers.h"
#include "framework/server/interruption.h"
#include "properties/all.h"

namespace streamcheck {

Summary run_search(const Server& server, const Target& target, SearchOptions options, int jobs,
                   const std::function<void(Testbed&)>& adjust) {
  if (options.io_methods.empty()) options.io_methods = server.io_methods();
  Testbed testbed(
      {server}, {all_properties(), Catalog().load_corpus(), server.site().fresh_path(), jobs}, {});
  if (adjust) adjust(testbed);
  Search search(testbed, {&target}, options);
  testbed.run_workers([&](Runner& runner) { search.work(runner); }, [] {});
  return testbed.ledger().snapshot();
}

}  // namespace streamcheck

int main(int argc, char** argv) {
  using namespace streamcheck;
  ignore_libpq_environment();
  catch_interruptions();
  const std::vector<std::pair<std::string, void (*)(const Server&)>> figures{
      {"cases", cases_against_bare_libpq}, {"monitor", monitor_overhead},
      {"jobs", two_jobs_against_one},      {"growth", growth_with_size_and_cases},
      {"mutants", finding_mutants},        {"guidance", guided_against_blind}};
  Catalog catalog;
  const Server server(find_install("", announce), catalog.chosen_targets({}), announce);
  for (const auto& [name, measure] : figures) {
    if (argc == 1 || std::count(argv + 1, argv + argc, name) > 0) measure(server);
    std::fflush(stdout);
  }
}
