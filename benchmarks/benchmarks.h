// Each of these measures its sides in turn in one run, and prints the ratio.
#pragma once

#include "framework/engine/search.h"

namespace streamcheck {

template <typename Work>
double seconds_of(Work work) {
  const auto started = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

// Runs a search to its end, and leaves its findings in the server's scratch folder.
Summary run_search(const Server& server, const Target& target, SearchOptions options, int jobs,
                   const std::function<void(Testbed&)>& adjust = {});

void cases_against_bare_libpq(const Server& server);
void monitor_overhead(const Server& server);
void two_jobs_against_one(const Server& server);
void growth_with_size_and_cases(const Server& server);
void finding_mutants(const Server& server);
void guided_against_blind(const Server& server);

}  // namespace streamcheck
