#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct ReadBudget : PropertyTest {
  ReadBudget() : PropertyTest("read-budget") {
    execution.sides.legacy_by = LegacyBy::server;
    legacy.trace = {direct_visit(0), direct_visit(1)};
    streamified.trace = {ask(0), ask(1), hand_over(0), hand_over(1)};
    legacy.reads = streamified.reads = {disk_read(0, 2)};
  }
};

TEST_F(ReadBudget, HoldsForTheSameReads) {
  EXPECT_EQ(verdict(), "held");
}

TEST_F(ReadBudget, FailsOnABlockThatLegacySkips) {
  streamified.reads = {disk_read(0, 3)};
  EXPECT_EQ(verdict(), "violated: skipped-block-read");
}

TEST_F(ReadBudget, JudgesEveryRelationUnlessItsWorkVaries) {
  execution.relations.emplace_back("i");
  streamified.trace.push_back(with(direct_visit(0), [](auto& record) { record.relation = 1; }));
  EXPECT_EQ(verdict(), "violated: skipped-block-read");
  script.work_varies = Excuse::parallel_workers;
  EXPECT_THAT(verdict(), is_excused("workers"));
}

TEST_F(ReadBudget, TakesAVisitFromTheCallbackForLookAhead) {
  streamified.trace.push_back(
      with(direct_visit(7), [](auto& record) { record.in_callback = true; }));
  EXPECT_EQ(verdict(), "held");
}

TEST_F(ReadBudget, AllowsOneReadForEachTimeThatABlockIsAskedFor) {
  streamified.reads.push_back(disk_read(1, 2));
  EXPECT_EQ(verdict(), "violated: block-read-again");
  streamified.trace += {ask(1), hand_over(1)};
  EXPECT_EQ(verdict(), "held");
}

TEST_F(ReadBudget, AllowsOneReadOfABlockThatWasNamedAndNeverTaken) {
  streamified.reads = {disk_read(0, 3)};
  streamified.trace.push_back(ask(2));
  EXPECT_EQ(verdict(), "held");
  streamified.reads.push_back(disk_read(2, 3));
  EXPECT_EQ(verdict(), "violated: block-read-again");
}

TEST_F(ReadBudget, FailsOnASkippedBlockThatTheConsumerTook) {
  streamified.reads = {disk_read(0, 3)};
  streamified.trace += {ask(2), hand_over(2)};
  EXPECT_EQ(verdict(), "violated: skipped-block-read");
}

TEST_F(ReadBudget, LeavesOutABlockThatLegacyAlsoTakesUnderTheEagerReader) {
  streamified.trace += {ask(2), hand_over(2)};
  execution.controls = {std::make_shared<ControlRun>(ControlRun{ControlKind::eager, streamified})};
  EXPECT_EQ(verdict(), "held");
  streamified.trace += {ask(3), hand_over(3)};
  EXPECT_EQ(verdict(), "violated: skipped-block-read");
}

TEST_F(ReadBudget, DoesNotApplyOnceAnEventHasHappened) {
  streamified.reads = {disk_read(0, 3)};
  execution.tested.events = {{"evict"}};
  EXPECT_EQ(verdict(), "violated: skipped-block-read");
  streamified.trace.push_back(event_at(0));
  EXPECT_THAT(verdict(), is_excused("another backend"));
}

TEST_F(ReadBudget, AppliesToABaselineOnlyOfTheSameMajorVersion) {
  streamified.reads = {disk_read(0, 3)};
  execution.sides.legacy_by = LegacyBy::baseline;
  EXPECT_EQ(verdict(), "violated: skipped-block-read");
  execution.sides.majors_differ = true;
  EXPECT_THAT(verdict(), is_not_applicable("major versions"));
}

TEST_F(ReadBudget, DoesNotApplyUnderCacheFlushes) {
  streamified.reads.push_back(disk_read(9, 10));
  EXPECT_EQ(verdict(), "violated: skipped-block-read");
  streamified.had_cache_flushes = true;
  EXPECT_THAT(verdict(), is_excused("what is cached"));
}

}  // namespace
}  // namespace streamcheck
