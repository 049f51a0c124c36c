#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct SameResult : PropertyTest {
  SameResult() : PropertyTest("same-result") {}

  void add_statistic_that_differs() {
    script.observations = {observe("statistic", "")};
    legacy.observations = {{{"1"}}};
    streamified.observations = {{{"2"}}};
  }
};

TEST_F(SameResult, HoldsForEqualRuns) {
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameResult, FailsOnOtherRowsOrAnotherOrder) {
  for (const Rows& rows : {Rows{"1"}, Rows{"1", "3"}, Rows{"1", "2", "2"}, Rows{"2", "1"}}) {
    streamified.steps[0].rows = rows;
    EXPECT_EQ(verdict(), "violated: scan");
  }
}

TEST_F(SameResult, IgnoresOnlyTheOrderOfUnorderedRows) {
  script.steps[0].compare = Compare::unordered;
  streamified.steps[0].rows = {"2", "1"};
  EXPECT_EQ(verdict(), "held");
  streamified.steps[0].rows = {"2", "1", "1"};
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(SameResult, ComparesErrorsByTheirCodeEvenWhereRowsAreIgnored) {
  script.steps[0].compare = Compare::ignored;
  streamified.steps[0].rows = {};
  EXPECT_EQ(verdict(), "held");
  fail_with(streamified, "22012", "blocks 1..2");
  EXPECT_EQ(verdict(), "violated: scan");
  fail_with(legacy, "22012", "block 1");
  EXPECT_THAT(verdict(), is_not_applicable("fails on both sides"));
  fail_with(legacy, "XX000", "blocks 1..2");
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(SameResult, FailsBesideAWriterOnlyIfBothSidesHadTheSameSchedule) {
  for (Outcome* side : {&execution.legacy, &execution.streamified}) {
    add_actor(execution, *side, "grow", Role::writes);
    side->faulted->trace = {turn(0, 1, TurnCause::block_gate), turn(1, 0, TurnCause::finish)};
  }
  EXPECT_EQ(verdict(), "held");
  execution.streamified.faulted->steps[0].rows = {"1"};
  EXPECT_EQ(verdict(), "violated: scan");
  execution.legacy.faulted->trace.pop_back();
  EXPECT_EQ(verdict(), "held");
  for (Outcome* side : {&execution.legacy, &execution.streamified})
    side->faulted->trace = {turn(0, 1, TurnCause::read_gate)};
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameResult, FailsOnAStatistic) {
  add_statistic_that_differs();
  EXPECT_EQ(verdict(), "violated: statistic");
}

TEST_F(SameResult, FailsOnACommandTag) {
  legacy.steps[0].tags = "MOVE 2";
  streamified.steps[0].tags = "MOVE 1";
  EXPECT_EQ(verdict(), "violated: scan-tag");
}

TEST_F(SameResult, FailsOnAPage) {
  streamified.pages_after = {"t main 0 ff"};
  EXPECT_EQ(verdict(), "violated: pages");
}

TEST_F(SameResult, FailsOnABlockInWal) {
  legacy.wal_blocks = {"t main 0"};
  EXPECT_EQ(verdict(), "violated: wal");
}

TEST_F(SameResult, ExcusesStatisticsButNotRowsAcrossMajorVersions) {
  add_statistic_that_differs();
  execution.sides.majors_differ = true;
  EXPECT_THAT(verdict(), is_excused("major versions"));
  streamified.steps[0].rows = {};
  EXPECT_THAT(verdict(), testing::StartsWith("violated: scan"));
}

TEST_F(SameResult, ExcusesStatisticsOnlyAfterAnEventThatRaced) {
  add_statistic_that_differs();
  legacy.trace = streamified.trace = {event_at(1)};
  EXPECT_EQ(verdict(), "violated: statistic");
  legacy.raced = true;
  EXPECT_THAT(verdict(), is_excused("another backend"));
  streamified.steps[0].rows = {};
  EXPECT_THAT(verdict(), testing::StartsWith("violated: scan"));
}

TEST_F(SameResult, ExcusesStatisticsAfterAnEventOnOneSideAlone) {
  add_statistic_that_differs();
  legacy.trace = {event_at(1)};
  EXPECT_THAT(verdict(), is_excused("another backend"));
}

TEST_F(SameResult, ExcusesPagesThatDifferedBeforeTheSteps) {
  streamified.pages_before = streamified.pages_after = {"t main 0 ff"};
  EXPECT_THAT(verdict(), is_excused("what is cached"));
  legacy.pages_before = streamified.pages_before;
  EXPECT_EQ(verdict(), "violated: pages");
}

TEST_F(SameResult, ExcusesPagesButNotRowsWhereEvictionDecidesThem) {
  script.layout_varies = Excuse::what_is_cached;
  streamified.pages_after = {"t main 0 ff"};
  EXPECT_THAT(verdict(), is_excused("what is cached"));
  streamified.steps[0].rows = {};
  EXPECT_THAT(verdict(), testing::StartsWith("violated: scan"));
}

TEST_F(SameResult, ExcusesOnlyABaselineThatMissesTheExpectation) {
  legacy.steps[0].rows = {"1"};
  execution.sides.legacy_by = LegacyBy::baseline;
  EXPECT_EQ(verdict(), "violated: scan");
  script.steps[0].expected = Rows{"1", "2"};
  EXPECT_THAT(verdict(), is_not_applicable("the baseline misses"));
  execution.sides.legacy_by = LegacyBy::reference;
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(SameResult, DoesNotApplyToARunThatRanOutOfBuffersOrCrashed) {
  run_out_of_buffers(streamified);
  EXPECT_THAT(verdict(), is_not_applicable("out of buffers"));
  streamified = legacy;
  crash(legacy);
  EXPECT_THAT(verdict(), is_not_applicable("crashed"));
}

TEST_F(SameResult, ExcusesPagesButNotRowsUnderCacheFlushes) {
  streamified.pages_after = {"t main 0"};
  EXPECT_EQ(verdict(), "violated: pages");
  legacy.had_cache_flushes = streamified.had_cache_flushes = true;
  EXPECT_THAT(verdict(), is_excused("what is cached"));
  streamified.steps[0].rows.pop_back();
  EXPECT_THAT(verdict(), testing::StartsWith("violated: scan"));
}

}  // namespace
}  // namespace streamcheck
