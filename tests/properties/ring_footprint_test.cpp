#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct RingFootprint : PropertyTest {
  RingFootprint() : PropertyTest("ring-footprint") {
    legacy.trace = {direct_visit(0, 8)};
    legacy.relations[0].newly_cached = 8;
    streamified.trace = {mark_of(Mark::begin), stream_read(0, 8)};
  }

  std::string verdict_with_cached(std::uint32_t blocks) {
    streamified.relations[0].newly_cached = blocks;
    return verdict();
  }

  void expect_limit(std::uint32_t blocks) {
    EXPECT_EQ(verdict_with_cached(blocks), "held");
    EXPECT_EQ(verdict_with_cached(blocks + 1), "violated: ring-bypassed");
  }
};

TEST_F(RingFootprint, AllowsOneRingMoreThanLegacy) {
  expect_limit(16);
}

TEST_F(RingFootprint, AllowsARingForEachReset) {
  streamified.trace.push_back(mark_of(Mark::reset));
  expect_limit(24);
}

TEST_F(RingFootprint, AllowsARingForEachStepThatHasOneWithoutAStream) {
  streamified.trace.push_back(direct_visit(1));
  expect_limit(16);
  streamified.trace += {direct_visit(2, 8), direct_visit(3, 8)};
  expect_limit(24);
}

TEST_F(RingFootprint, AllowsTheBlocksThatAHeapScanDirtiesButNotAVacuum) {
  for (std::uint32_t block = 0; block < 3; ++block)
    streamified.sightings.push_back({.kind = Sighting::dirtied, .block = block});
  streamified.trace[0].consumer = Consumer::vacuum;
  expect_limit(16);
  streamified.trace[0].consumer = Consumer::heap_scan;
  expect_limit(19);
}

TEST_F(RingFootprint, AllowsTheBlocksThatTheStepsAdded) {
  streamified.relations[0].blocks_after += 3;
  expect_limit(19);
}

TEST_F(RingFootprint, AllowsWhatLegacyReadsWithoutARing) {
  legacy.trace.push_back(direct_visit(1));
  expect_limit(17);
}

TEST_F(RingFootprint, AllowsUnusedLookAheadOnlyOfAScanThatLegacyMakesWithoutARing) {
  streamified.trace += {ask(1), ask(2)};
  legacy.trace.push_back(direct_visit(1));
  expect_limit(17);
  streamified.trace.push_back(stream_read(1));
  expect_limit(19);
  legacy.trace.pop_back();
  expect_limit(16);
}

TEST_F(RingFootprint, BlamesPinsOnlyForTheBlocksThatWereReadIntoAPinnedRing) {
  streamified.trace[1].pins = 7;
  EXPECT_EQ(verdict_with_cached(17), "violated: ring-bypassed");
  streamified.trace[1].pins = 8;
  EXPECT_EQ(verdict_with_cached(17), "violated: pins-fill-the-ring");
  EXPECT_EQ(verdict_with_cached(18), "violated: ring-bypassed");
}

TEST_F(RingFootprint, FailsOnAStreamThatWasGivenNoRing) {
  streamified.trace[1] = stream_read(0);
  expect_limit(16);
}

TEST_F(RingFootprint, DoesNotApplyWhereLegacyHasNoRing) {
  legacy.trace = {direct_visit(0)};
  EXPECT_THAT(verdict_with_cached(99), is_not_applicable("without a ring"));
}

TEST_F(RingFootprint, DoesNotApplyToATemporaryRelation) {
  streamified.trace[1].temporary = true;
  EXPECT_THAT(verdict_with_cached(99), is_not_applicable("without a ring"));
}

TEST_F(RingFootprint, DoesNotApplyToAConsumerThatHoldsPins) {
  script.consumer_holds_pins = true;
  EXPECT_THAT(verdict_with_cached(99), is_not_applicable("consumer's pins"));
}

TEST_F(RingFootprint, DoesNotApplyOnceAnEventHasHappened) {
  execution.tested.events = {{"evict"}};
  expect_limit(16);
  legacy.trace.push_back(event_at(0));
  EXPECT_THAT(verdict_with_cached(99), is_excused("another backend"));
}

TEST_F(RingFootprint, DoesNotApplyUnderCacheFlushes) {
  streamified.had_cache_flushes = true;
  EXPECT_THAT(verdict_with_cached(99), is_excused("what is cached"));
}

TEST_F(RingFootprint, LeavesOnlyARelationWithAWrongStrategyToCurrentStrategy) {
  streamified.trace.push_back(with(stream_read(0), [](auto& record) {
    record.relation = faults::no_relation;
    record.strategy_use = StrategyUse::missing;
  }));
  expect_limit(16);
  streamified.trace.back().relation = 0;
  EXPECT_THAT(verdict_with_cached(99), is_not_applicable("current-strategy"));
}

}  // namespace
}  // namespace streamcheck
