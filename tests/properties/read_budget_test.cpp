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

TEST_F(ReadBudget, JudgesOnlyTheExaminedRelationAndOnlyIfItsReadsAreSteady) {
  streamified.reads = {disk_read(0, 3)};
  execution.relations.emplace_back("i");
  script.examined_relation = 1;
  EXPECT_EQ(verdict(), "held");
  streamified.reads[0].relation = 1;
  EXPECT_EQ(verdict(), "violated: skipped-block-read");
  script.why_reads_vary = "the pool is full";
  EXPECT_THAT(verdict(), is_not_applicable("the pool is full"));
}

TEST_F(ReadBudget, AllowsOneReadForEachVisitOfLegacys) {
  streamified.reads.push_back(disk_read(1, 2));
  EXPECT_EQ(verdict(), "violated: block-read-again");
  legacy.trace.push_back(direct_visit(1));
  EXPECT_EQ(verdict(), "held");
}

TEST_F(ReadBudget, AllowsOneReadOfABlockThatWasNamedAndNeverTaken) {
  streamified.reads = {disk_read(0, 3)};
  streamified.trace.push_back(ask(2));
  EXPECT_EQ(verdict(), "held");
  streamified.reads.push_back(disk_read(2, 3));
  EXPECT_EQ(verdict(), "violated: skipped-block-read");
}

TEST_F(ReadBudget, FailsOnASkippedBlockThatTheConsumerTook) {
  streamified.reads = {disk_read(0, 3)};
  streamified.trace += {ask(2), hand_over(2)};
  EXPECT_EQ(verdict(), "violated: skipped-block-read");
}

TEST_F(ReadBudget, ExcusesOvershootUpToTheLookAhead) {
  script.may_overshoot = true;
  streamified.reads = {disk_read(0, 4)};
  EXPECT_THAT(verdict(), is_excused("overshoot"));
  streamified.reads = {disk_read(0, 5)};
  EXPECT_THAT(verdict(), testing::StartsWith("violated: skipped-block-read"));
}

TEST_F(ReadBudget, NamesTheStepAtWhichTheTwoReadersPart) {
  execution.sides.legacy_by = LegacyBy::reference;
  legacy.trace = streamified.trace;
  streamified.trace += {ask(2), hand_over(2)};
  streamified.reads = {disk_read(0, 3)};
  EXPECT_EQ(verdict(), "violated: scan");
  streamified.reads = {disk_read(0, 4)};
  EXPECT_EQ(verdict(), "violated: scan skipped-block-read");
}

TEST_F(ReadBudget, DoesNotApplyOnceAnEventHasHappened) {
  streamified.reads = {disk_read(0, 3)};
  execution.tested.events = {{"evict"}};
  EXPECT_EQ(verdict(), "violated: skipped-block-read");
  streamified.trace.push_back(event_at(0));
  EXPECT_THAT(verdict(), is_not_applicable("an event"));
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
  EXPECT_THAT(verdict(), is_not_applicable("cache flushes"));
}

}  // namespace
}  // namespace streamcheck
