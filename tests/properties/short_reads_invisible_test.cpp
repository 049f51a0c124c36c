#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct ShortReadsInvisible : PropertyTest {
  ShortReadsInvisible() : PropertyTest("short-reads-invisible") {}
};

TEST_F(ShortReadsInvisible, HoldsWhenNothingChanges) {
  add_fault(execution, execution.streamified, "short-read", 3);
  EXPECT_EQ(verdict(), "held");
}

TEST_F(ShortReadsInvisible, FailsOnOtherRowsAfterADelay) {
  add_fault(execution, execution.streamified, "delay", 3).steps[0].rows = {"2", "1"};
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(ShortReadsInvisible, FailsOnAnError) {
  fail_with(add_fault(execution, execution.streamified, "short-read", 3), "XX001", "read only 0");
  EXPECT_EQ(verdict(), "violated: error-read-only");
}

TEST_F(ShortReadsInvisible, FailsOnOtherPagesUnlessAnEventRaced) {
  auto& faulted = add_fault(execution, execution.streamified, "short-read", 3);
  faulted.pages_after = {"t main 3 ff"};
  EXPECT_EQ(verdict(), "violated: pages");
  faulted.raced = true;
  EXPECT_THAT(verdict(), is_excused("another backend"));
}

TEST_F(ShortReadsInvisible, LeavesACutInsideABlockToErrorsSurface) {
  fail_with(add_fault(execution, execution.streamified, "short-read", 3, true), "XX001",
            "read only");
  EXPECT_THAT(verdict(), is_not_applicable("errors-surface"));
}

TEST_F(ShortReadsInvisible, LeavesARunToErrorsSurfaceOnlyIfAnotherFaultFired) {
  execution.tested.faults = {{"eof"}};
  fail_with(add_fault(execution, execution.streamified, "short-read", 3), "58030", "EIO");
  EXPECT_EQ(verdict(), "violated: error-eio");
  add_fault(execution, execution.streamified, "eio", 4);
  EXPECT_THAT(verdict(), is_not_applicable("errors-surface"));
}

TEST_F(ShortReadsInvisible, LeavesARunToErrorsSurfaceOnlyIfItsEventCancelledIt) {
  auto& faulted = add_fault(execution, execution.streamified, "short-read", 3);
  fail_with(faulted, "57014", "canceled");
  faulted.trace = {event_at(3)};
  execution.tested.events = {{"evict"}};
  EXPECT_THAT(verdict(), testing::StartsWith("violated: error-canceled;"));
  execution.tested.events = {{"cancel"}};
  EXPECT_THAT(verdict(), is_not_applicable("errors-surface"));
}

TEST_F(ShortReadsInvisible, LeavesAScheduledRunToAnySchedule) {
  add_fault(execution, execution.streamified, "short-read", 3).steps[0].rows = {};
  add_actor(execution, execution.streamified, "reader", Role::reads);
  EXPECT_THAT(verdict(), is_not_applicable("any-schedule"));
  EXPECT_EQ(verdict_of("any-schedule", execution), "violated: scan");
}

TEST_F(ShortReadsInvisible, JudgesTheLegacySideUnlessItIsABaseline) {
  add_fault(execution, execution.legacy, "short-read", 3).steps[0].rows = {};
  EXPECT_EQ(verdict(), "violated: scan");
  execution.sides.legacy_by = LegacyBy::baseline;
  EXPECT_THAT(verdict(), is_not_applicable("no read was cut short"));
}

TEST_F(ShortReadsInvisible, DoesNotApplyWithoutAFaultOrAfterACrash) {
  execution.streamified.faulted = streamified;
  EXPECT_THAT(verdict(), is_not_applicable("no read was cut short"));
  crash(add_fault(execution, execution.streamified, "delay", 3));
  EXPECT_THAT(verdict(), is_not_applicable("crashed"));
}

}  // namespace
}  // namespace streamcheck
