#include "framework/evidence/runs.h"
#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct NoEarlyEnd : PropertyTest {
  NoEarlyEnd() : PropertyTest("no-early-end") {}

  const TraceRecord exhausted = mark_of(Mark::exhausted);
};

TEST_F(NoEarlyEnd, HoldsForTheCallbacksBlocksAndThenInvalidBuffer) {
  EXPECT_EQ(
      verdict({ask(4), ask(4), hand_over(4), callback_end(), hand_over(4), exhausted, exhausted}),
      "held");
}

TEST_F(NoEarlyEnd, FailsOnInvalidBufferWhileABlockIsDue) {
  EXPECT_EQ(verdict({ask(4), callback_end(), exhausted}), "violated: early-invalid-buffer");
}

TEST_F(NoEarlyEnd, FailsOnInvalidBufferBeforeTheCallbackHasEnded) {
  EXPECT_EQ(verdict({ask(4), hand_over(4), exhausted}), "violated: early-invalid-buffer");
  EXPECT_EQ(verdict({callback_end(), mark_of(Mark::reset), exhausted}),
            "violated: early-invalid-buffer");
}

TEST_F(NoEarlyEnd, GoesOnAfterTheEndOnlyOnResetOrResume) {
  EXPECT_EQ(verdict({callback_end(), mark_of(Mark::resume), ask(1), hand_over(1)}), "held");
  EXPECT_EQ(verdict({callback_end(), mark_of(Mark::reset), ask(1), hand_over(1)}), "held");
  EXPECT_EQ(verdict({callback_end(), callback_end(), exhausted}), "held");
  EXPECT_EQ(verdict({callback_end(), ask(1)}), "violated: asked-after-the-end");
}

TEST_F(NoEarlyEnd, ForgetsTheBlocksDueOnResetButNotOnResume) {
  EXPECT_EQ(verdict({ask(1), mark_of(Mark::reset), ask(2), hand_over(2)}), "held");
  EXPECT_EQ(verdict({ask(1), mark_of(Mark::resume), ask(2), hand_over(2)}),
            "violated: wrong-block");
}

TEST_F(NoEarlyEnd, FailsOnABlockThatWasNeverNamed) {
  EXPECT_EQ(verdict({hand_over(1)}), "violated: unasked-block");
}

TEST_F(NoEarlyEnd, FailsOnAnInvalidPage) {
  EXPECT_EQ(verdict({ask(1), with(hand_over(1), [](auto& record) { record.intact = false; })}),
            "violated: invalid-content");
}

TEST_F(NoEarlyEnd, FailsOnOtherPerBufferData) {
  EXPECT_EQ(verdict({ask(1), with(hand_over(1), [](auto& record) { record.data_hash = 7; })}),
            "violated: wrong-per-buffer-data");
}

TEST_F(NoEarlyEnd, WantsAnErrorFromAConsumerWhoseStreamWasCut) {
  auto& faulted = execution.streamified.faulted.emplace(streamified);
  faulted.trace = {ask(1), hand_over(1), ask(2), mark_of(Mark::cut, 2)};
  EXPECT_EQ(verdict(), "violated: early-end-accepted");
  fail_with(faulted, "XX000", "ended before block 2");
  EXPECT_EQ(verdict(), "held");
}

TEST_F(NoEarlyEnd, DoesNotHoldOnACatalogsStreamAloneButFailsOnOne) {
  StreamTrace trace{ask(1), hand_over(1)};
  for (TraceRecord& record : trace) record.relation = faults::no_relation;
  EXPECT_THAT(verdict(trace), is_not_applicable("no real stream"));
  trace[1].block = 2;
  EXPECT_EQ(verdict(trace), "violated: wrong-block");
}

TEST_F(NoEarlyEnd, AllowsInvalidBufferOnlyWhileTheConsumerHasPaused) {
  const TraceRecord pause = mark_of(Mark::pause);
  const TraceRecord resume = mark_of(Mark::resume);
  EXPECT_EQ(verdict({ask(1), pause, exhausted, resume, hand_over(1)}), "held");
  EXPECT_EQ(verdict({ask(1), pause, resume, exhausted}), "violated: early-invalid-buffer");
  EXPECT_EQ(verdict({pause, mark_of(Mark::reset), exhausted}), "violated: early-invalid-buffer");
}

TEST_F(NoEarlyEnd, LetsAStreamStayEndedOnlyIfItWasPausedAfterItsEnd) {
  EXPECT_EQ(verdict({callback_end(), mark_of(Mark::pause), mark_of(Mark::resume), exhausted}),
            "held");
  EXPECT_EQ(verdict({callback_end(), mark_of(Mark::resume), exhausted}),
            "violated: early-invalid-buffer");
}

TEST_F(NoEarlyEnd, LetsTheConsumerTakeOnlyTheBlockThatWasNamedLast) {
  EXPECT_EQ(
      verdict({ask(1), ask(5), mark_of(Mark::taken, 5), hand_over(1), callback_end(), exhausted}),
      "held");
  EXPECT_EQ(verdict({ask(1), ask(5), mark_of(Mark::taken, 1)}), "violated: wrong-next-block");
}

}  // namespace
}  // namespace streamcheck
