// The targets that come from the user's tests: those of --tests, or those near the patch.
#pragma once

#include "framework/commands/catalog.h"
#include "framework/commands/chosen_servers.h"
#include "framework/workloads/derivation.h"
#include "framework/workloads/nearby_tests.h"

namespace streamcheck {

class ChosenTests {
 public:
  // Refuses a path that holds no test, before any server starts.
  ChosenTests(const Options& options, const Patch* patch);

  [[nodiscard]] bool are_given() const { return !options_.tests.empty(); }

  // `search_time` is what the search has in all. Tests that we have found ourselves take a part of
  // it, and must add to `points_run`.
  Targets derive(const ChosenServers& chosen, Catalog& catalog, Number seed,
                 std::optional<Seconds> search_time, const CodePoints& points_run = {});

  // What came of that.
  void add_to(Summary& summary) const;

 private:
  const Options& options_;
  const Patch* patch_;
  NearbyTests tests_;
  std::optional<TestsUsed> used_;
};

}  // namespace streamcheck
