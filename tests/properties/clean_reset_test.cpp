#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct CleanReset : PropertyTest {
  CleanReset() : PropertyTest("clean-reset") {}

  const TraceRecord reset = mark_of(Mark::reset);
  const TraceRecord end = mark_of(Mark::end);
};

TEST_F(CleanReset, HoldsWhenNothingIsLeft) {
  EXPECT_EQ(verdict({ask(1), stream_read(1), reset, ask(1), hand_over(1), end}), "held");
}

TEST_F(CleanReset, FailsOnAPin) {
  const auto pinned = [](auto& record) { record.pins = 1; };
  EXPECT_EQ(verdict({with(reset, pinned)}), "violated: pins-after-reset");
  EXPECT_EQ(verdict({with(end, pinned)}), "violated: pins-after-end");
}

TEST_F(CleanReset, FailsOnAnIoThatIsLeftButNotOnOneThatWasFinished) {
  const auto unfinished = [](auto& record) { record.ios = 1; };
  EXPECT_EQ(verdict({with(reset, unfinished)}), "violated: io-after-reset");
  EXPECT_EQ(verdict({with(end, unfinished)}), "violated: io-after-end");
  EXPECT_EQ(verdict({with(reset, [](auto& record) { record.ios_before = 1; })}), "held");
}

TEST_F(CleanReset, FailsOnABlockFromBeforeTheLastReset) {
  EXPECT_EQ(verdict({ask(1), reset, hand_over(1)}), "violated: stale-block");
  EXPECT_EQ(verdict({reset, ask(1), reset, hand_over(1)}), "violated: stale-block");
}

TEST_F(CleanReset, FailsOnAPinAfterTheTransaction) {
  streamified.pins_left = 1;
  EXPECT_EQ(verdict(), "violated: pins-after-commit");
}

TEST_F(CleanReset, FailsOnAPinAfterAnError) {
  auto& faulted = add_fault(execution, execution.streamified, "eio", 3);
  fail_with(faulted, "58030", "EIO");
  EXPECT_EQ(verdict(), "held");
  faulted.pins_left = 1;
  EXPECT_EQ(verdict(), "violated: pins-after-error");
}

TEST_F(CleanReset, DoesNotApplyAfterACrash) {
  crash(streamified);
  EXPECT_THAT(verdict(), is_not_applicable(""));
}

}  // namespace
}  // namespace streamcheck
