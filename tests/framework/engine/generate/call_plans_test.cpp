#include "framework/engine/generate/call_plans.h"

#include "framework/model/names.h"
#include "framework/model/summaries/summary.h"
#include "framework/schema/schema.h"
#include "targets/all.h"
#include "tests/support/outcomes.h"

namespace streamcheck {
namespace {

class CallPlans : public testing::Test {
 protected:
  CallPlans() { execution.tested = example_of(target, 1); }

  const Target& target = *find_named(all_targets(), "seq-scan");
  Execution execution = plain_execution();
  std::vector<faults::CallsAtPlace>& calls = execution.streamified.clean.calls;
};

TEST_F(CallPlans, OfASweepTakeEachCallInEachWay) {
  calls = {{faults::Site::allocation, {"ExecutorState"}, 3}, {faults::Site::open, {"backend"}, 2}};
  Counts kinds;
  for (const Entry& fault : every_call_fault(execution, target)) ++kinds[fault.kind];
  EXPECT_EQ(kinds, (Counts{{"out-of-memory", 3}, {"open-fails", 6}}));
}

TEST_F(CallPlans, BeginAtTheCallsOfThePatch) {
  calls = {{faults::Site::allocation, {"ExecutorState"}, 900},
           {faults::Site::allocation, {"Mine"}, 900, 0, 0, 1, {417}}};
  const Entry fault = call_plans(execution, target, {0, false, {}}).at(0).at(0);
  EXPECT_EQ(fault.values.word("place"), "Mine");
  EXPECT_EQ(fault.values.number("call"), 417);
}

}  // namespace
}  // namespace streamcheck
