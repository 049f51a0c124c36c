// The edges of the stream contract, on traces written out by hand. Mutants test it on real ones.
#include <gmock/gmock.h>

#include "framework/engine/judge.h"
#include "properties/all.h"

namespace streamcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const TraceRecord callback_end{.mark = Mark::ask, .block = no_block};

TraceRecord ask(std::uint32_t block) {
  return {.mark = Mark::ask, .block = block};
}

TraceRecord hand_over(std::uint32_t block, int pins = 0) {
  return {.mark = Mark::hand_over, .intact = true, .block = block, .pins = pins};
}

TraceRecord read_with_limit(int limit) {
  return {.mark = Mark::read, .pins = 1, .allowance = -1, .pin_limit = limit};
}

Rows breaches(const StreamTrace& stream) {
  Rows signatures;
  for (const Failure& failure : judge_stream(stream, all_properties(), "s").failures)
    signatures.push_back(failure.signature);
  return signatures;
}

TEST(StreamContract, AllowsInvalidBufferOnlyAfterTheCallbacksBlocks) {
  EXPECT_THAT(breaches({ask(4), callback_end, hand_over(4), {Mark::exhausted}}), IsEmpty());
  EXPECT_THAT(breaches({ask(4), callback_end, {Mark::exhausted}}),
              ElementsAre("s/no-early-end/early-invalid-buffer"));
  EXPECT_THAT(breaches({ask(4), hand_over(4), {Mark::exhausted}}),
              ElementsAre("s/no-early-end/early-invalid-buffer"));
}

TEST(StreamContract, GoesOnAfterTheEndOnlyOnResetOrResume) {
  EXPECT_THAT(breaches({callback_end, {Mark::resume}, ask(1), hand_over(1)}), IsEmpty());
  EXPECT_THAT(breaches({callback_end, {Mark::reset}, ask(1), hand_over(1)}), IsEmpty());
  EXPECT_THAT(breaches({callback_end, ask(1)}), ElementsAre("s/no-early-end/asked-after-the-end"));
}

TEST(StreamContract, WantsBlocksInOrder) {
  EXPECT_THAT(breaches({ask(1), ask(2), hand_over(2)}), ElementsAre("s/no-early-end/wrong-block"));
}

TEST(StreamContract, AllowsOnePinUnderALimitOfZero) {
  EXPECT_THAT(breaches({ask(1), read_with_limit(0), hand_over(1, 1)}), IsEmpty());
  EXPECT_THAT(breaches({ask(1), read_with_limit(0), hand_over(1, 2)}),
              ElementsAre("s/pin-limit/beyond-strategy-limit"));
}

TEST(StreamContract, LeavesNoPinAfterAReset) {
  EXPECT_THAT(breaches({{.mark = Mark::reset, .pins = 1}}),
              ElementsAre("s/clean-reset/pins-after-reset"));
}

}  // namespace
}  // namespace streamcheck
