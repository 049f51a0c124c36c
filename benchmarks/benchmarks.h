// Each of these measures its sides in turn in one run, and prints the ratio.
#pragma once

#include "framework/engine/search/search.h"
#include "framework/engine/search/sources/generated_cases.h"

namespace streamcheck {

template <typename Work>
double seconds_of(Work work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.elapsed().count();
}

// With every property. Its findings go into the server's scratch folder.
struct BenchmarkSearch {
  BenchmarkSearch(const Server& server, SearchOptions options);
  Summary run(const Target& target, GenerationOptions generation);

  std::vector<std::string> io_methods;
  Recorder recorder;
  Search search;
};

void monitor_overhead(const Server& server);
void growth_with_size_and_cases(const Server& server);
void finding_mutants(const Server& server);
void guided_against_blind(const Server& server);

}  // namespace streamcheck
