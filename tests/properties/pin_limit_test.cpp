#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct PinLimit : PropertyTest {
  PinLimit() : PropertyTest("pin-limit") {}

  static TraceRecord read_under(int limit) {
    return with(stream_read(1), [&](auto& record) { record.pin_limit = limit; });
  }

  static TraceRecord read_taking(int taken, int held_before, int allowance) {
    return with(stream_read(1), [&](auto& record) {
      record.pins_taken = static_cast<std::int16_t>(taken);
      record.pins = held_before + taken;
      record.allowance = static_cast<std::int16_t>(allowance);
    });
  }
};

TEST_F(PinLimit, HoldsUpToTheStrategysLimit) {
  EXPECT_EQ(verdict({read_under(4), hand_over(1, 4)}), "held");
  EXPECT_EQ(verdict({read_under(4), hand_over(1, 5)}), "violated: beyond-strategy-limit");
}

TEST_F(PinLimit, AllowsOnePinUnderALimitOfZero) {
  EXPECT_EQ(verdict({read_under(0), hand_over(1, 1)}), "held");
  EXPECT_EQ(verdict({read_under(0), hand_over(1, 2)}), "violated: beyond-strategy-limit");
}

TEST_F(PinLimit, KeepsAWiderLimitOnlyUntilItsPinsHaveDrained) {
  EXPECT_EQ(verdict({read_under(8), hand_over(1, 7), read_under(2), hand_over(1, 7)}), "held");
  EXPECT_EQ(verdict({read_under(8), hand_over(1, 0), read_under(2), hand_over(1, 7)}),
            "violated: beyond-strategy-limit");
}

TEST_F(PinLimit, HoldsUpToTheBackendsAllowance) {
  EXPECT_EQ(verdict({read_taking(3, 5, 3)}), "held");
  EXPECT_EQ(verdict({read_taking(4, 5, 3)}), "violated: beyond-allowance");
}

TEST_F(PinLimit, AllowsOnePinBeyondTheAllowanceOnlyToMakeProgress) {
  EXPECT_EQ(verdict({read_taking(1, 1, 0)}), "held");
  EXPECT_EQ(verdict({read_taking(2, 1, 0)}), "violated: beyond-allowance");
  EXPECT_EQ(verdict({read_taking(1, 2, 0)}), "violated: beyond-allowance");
}

TEST_F(PinLimit, FailsOnRunningOutOfLocalBuffers) {
  fail_with(streamified, "53000", "no empty local buffer available");
  EXPECT_EQ(verdict(), "violated: out-of-local-buffers");
}

TEST_F(PinLimit, ExcusesRunningOutOnlyInAPoolThatIsTooSmall) {
  run_out_of_buffers(streamified);
  streamified.trace = {mark_of(Mark::begin)};
  // Legacy's 2 pins, 1 stream and an allowance of 10.
  streamified.shared_pool.buffers = 13;
  EXPECT_EQ(verdict(), "violated: out-of-shared-buffers");
  streamified.shared_pool.buffers = 12;
  EXPECT_THAT(verdict(), is_excused("too large for its buffer pool"));
}

TEST_F(PinLimit, ExcusesRunningOutIfLegacyDoesToo) {
  run_out_of_buffers(streamified);
  run_out_of_buffers(legacy);
  EXPECT_THAT(verdict(), is_excused("too large for its buffer pool"));
}

TEST_F(PinLimit, ExcusesRunningOutOnlyIfAnotherProcessHeldPinsMeanwhile) {
  run_out_of_buffers(streamified);
  streamified.trace = {event_at(1)};
  EXPECT_EQ(verdict(), "violated: out-of-shared-buffers");
  streamified.trace[0].overlapped = true;
  EXPECT_THAT(verdict(), is_excused("too large for its buffer pool"));
  streamified.trace = {with(direct_visit(1), [](auto& record) { record.by_worker = true; })};
  EXPECT_THAT(verdict(), is_excused("too large for its buffer pool"));
}

TEST_F(PinLimit, DoesNotApplyToASimulatedReader) {
  EXPECT_THAT(verdict({with(read_under(1), [](auto& record) { record.simulated = true; }),
                       hand_over(1, 2)}),
              is_not_applicable("no real stream"));
}

}  // namespace
}  // namespace streamcheck
