#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct CurrentStrategy : PropertyTest {
  CurrentStrategy() : PropertyTest("current-strategy") {}

  static TraceRecord read_with(StrategyUse use, bool after_rescan = false) {
    return with(stream_read(1), [&](auto& record) {
      record.strategy_use = use;
      record.after_rescan = after_rescan;
    });
  }
};

TEST_F(CurrentStrategy, HoldsForReadsWithTheConsumersStrategy) {
  EXPECT_EQ(verdict({read_with(StrategyUse::current), read_with(StrategyUse::current, true)}),
            "held");
}

TEST_F(CurrentStrategy, FailsOnAMissingAStaleAndAFreedOne) {
  EXPECT_EQ(verdict({read_with(StrategyUse::missing)}), "violated: missing");
  EXPECT_EQ(verdict({read_with(StrategyUse::stale)}), "violated: stale");
  EXPECT_EQ(verdict({read_with(StrategyUse::freed)}), "violated: freed");
}

TEST_F(CurrentStrategy, TellsARescanApartAndReportsEachKindOnce) {
  EXPECT_EQ(verdict({read_with(StrategyUse::missing, true), read_with(StrategyUse::missing, true),
                     read_with(StrategyUse::freed, true)}),
            "violated: missing-after-rescan freed-after-rescan");
}

TEST_F(CurrentStrategy, DoesNotApplyWithoutARead) {
  EXPECT_THAT(verdict({mark_of(Mark::begin), callback_end()}), is_not_applicable("no stream read"));
}

TEST_F(CurrentStrategy, BlamesARescanOnlyForAStreamThatKeptItsFirstStrategy) {
  const TraceRecord with_ring =
      with(mark_of(Mark::begin), [](auto& record) { record.ring_blocks = 8; });
  EXPECT_EQ(verdict({with_ring, read_with(StrategyUse::missing, true)}), "violated: missing");
  EXPECT_EQ(verdict({with_ring, read_with(StrategyUse::stale)}),
            "violated: stale-and-not-its-first");
}

}  // namespace
}  // namespace streamcheck
