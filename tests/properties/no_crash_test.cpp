#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct NoCrash : PropertyTest {
  NoCrash() : PropertyTest("no-crash") {}
};

TEST_F(NoCrash, HoldsForAnErrorOrAHarmlessWarning) {
  fail_with(streamified, "XX000", "anything");
  streamified.warnings = {"bypassing nonessential maintenance"};
  EXPECT_EQ(verdict(), "held");
}

TEST_F(NoCrash, FailsOnACrashInAnyRun) {
  crash(execution.streamified.faulted.emplace());
  EXPECT_EQ(verdict(), "violated: segmentation-fault");
  execution.streamified.faulted = streamified;
  crash(execution.streamified.retry.emplace());
  EXPECT_EQ(verdict(), "violated: segmentation-fault");
}

TEST_F(NoCrash, FailsOnAHang) {
  streamified.crash_or_hang = CrashOrHang{true, "hang", "no answer"};
  EXPECT_EQ(verdict(), "violated: hang");
}

TEST_F(NoCrash, FailsOnALeakWarning) {
  streamified.warnings = {"resource was not closed: [12] (rel=base/5/16384)"};
  EXPECT_EQ(verdict(), "violated: resource-was-not-closed-buffer-pin");
}

TEST_F(NoCrash, ExcusesACrashOfTheLegacySideOnlyIfItIsABaseline) {
  crash(legacy);
  EXPECT_EQ(verdict(), "violated: segmentation-fault");
  execution.sides.legacy_by = LegacyBy::baseline;
  EXPECT_EQ(verdict(), "held");
}

}  // namespace
}  // namespace streamcheck
