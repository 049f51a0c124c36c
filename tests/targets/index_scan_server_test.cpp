// No release streams index scans, so no run on one tries this target's model.
#include <gmock/gmock.h>

#include "framework/engine/execute/executor.h"
#include "framework/engine/judge/judge.h"
#include "framework/formats/case_file.h"
#include "framework/schema/schema.h"
#include "properties/all.h"
#include "tests/support/generated.h"
#include "tests/support/locations.h"

namespace streamcheck {
namespace {

TEST(IndexScanTarget, ModelsTheServerAndGetsEveryPlan) {
  const Announce silently = [](const std::string&) {};
  const Target& target = target_named("index-scan");
  const Server server(find_install(chosen_pg(), silently), {&target}, silently);
  Executor executor({server});
  std::vector<Case> cases = cases_of(target, 1, 2);
  for (const Case& rare : target.rare_cases) cases.push_back(completed_case(target, rare));

  std::set<std::string> states;
  for (Case& tested : cases) {
    tested.io_method = "sync";
    tested.settings.clear();
    const Execution execution = executor.execute(tested, target, {}).value();
    for (const Failure& failure : Judge{all_properties()}.of_case(execution).failures)
      ADD_FAILURE() << failure.message << "\n" << describe_case(tested, target);
    states.insert(execution.streamified.clean.states.begin(),
                  execution.streamified.clean.states.end());
  }
  EXPECT_THAT(states, testing::IsSupersetOf({"index-only-scan", "backward-scan", "array-keys",
                                             "mark-and-restore", "rescans", "partly-set-map"}));
}

}  // namespace
}  // namespace streamcheck
