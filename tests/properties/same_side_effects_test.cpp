#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

TraceRecord paused(TraceRecord record) {
  record.checked_for_interrupts = record.passed_a_delay_point = true;
  return record;
}

struct SameSideEffects : PropertyTest {
  SameSideEffects() : PropertyTest("same-side-effects") {
    execution.sides.legacy_by = LegacyBy::server;
    streamified.effects.last_stream_before_an_abort = 1;
    streamified.trace = {with(mark_of(Mark::begin), [](auto& record) {
      record.io_limit = 2;
      record.combine_limit = 4;
      record.pin_limit = 100;
    })};
  }

  TraceRecord& begin() { return streamified.trace.front(); }

  void add_blocks(int count, const TraceRecord& on_legacy, const TraceRecord& on_streamified) {
    legacy.trace.insert(legacy.trace.end(), count, on_legacy);
    streamified.trace.insert(streamified.trace.end(), count, on_streamified);
  }

  TraceRecord& add_cold_read(std::uint32_t block) {
    streamified.reads.push_back(disk_read(block, block + 1));
    ++streamified.effects.blocks_read;
    return streamified.trace.emplace_back(with(stream_read(block), [](auto& record) {
      record.needs_wait = true;
      record.combine_limit = 4;
      record.allowance = 4;
    }));
  }
};

TEST_F(SameSideEffects, AllowsAFewBlocksWithoutThePausesThatLegacyMakes) {
  add_blocks(9, paused(direct_visit(0)), hand_over(0));
  EXPECT_EQ(verdict(), "held");
  add_blocks(1, paused(direct_visit(0)), hand_over(0));
  EXPECT_EQ(verdict(), "violated: no-check-for-interrupts no-delay-point");
  execution.sides.majors_differ = true;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, TakesEachPauseInTheCallbackForOneBlock) {
  streamified.trace.insert(streamified.trace.end(), 20, paused(ask(0)));
  add_blocks(29, paused(direct_visit(0)), hand_over(0));
  EXPECT_EQ(verdict(), "held");
  add_blocks(1, paused(direct_visit(0)), hand_over(0));
  EXPECT_NE(verdict(), "held");
}

TEST_F(SameSideEffects, WantsAPauseThatLegacyLacksOnlyIfItIsDue) {
  add_blocks(10, direct_visit(0), hand_over(0));
  EXPECT_EQ(verdict(), "held");
  script.due.delay_points = true;
  EXPECT_EQ(verdict(), "violated: no-delay-point");
  script.due = {.interrupt_checks = true};
  EXPECT_EQ(verdict(), "violated: no-check-for-interrupts");
  streamified.trace.back().by_worker = true;
  add_blocks(10, direct_visit(0), hand_over(0));
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, WantsTheMaintenanceFlagInVacuumExceptOfAQuerysScan) {
  begin().in_vacuum_or_analyze = true;
  EXPECT_EQ(verdict(), "violated: no-maintenance-flag");
  begin().consumer = Consumer::heap_scan;
  EXPECT_EQ(verdict(), "held");
  begin().consumer = Consumer::unknown;
  begin().maintenance = true;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, WantsTheFlagThatIsDue) {
  script.due.maintenance = true;
  EXPECT_EQ(verdict(), "violated: no-maintenance-flag");
  begin().maintenance = true;
  script.due.maintenance = false;
  EXPECT_EQ(verdict(), "violated: undue-maintenance-flag");
}

TEST_F(SameSideEffects, WantsTheRingThatIsDue) {
  script.due.ring = DueEffects::Ring::as_vacuum;
  EXPECT_EQ(verdict(), "violated: no-strategy");
  execution.tested.settings["vacuum_buffer_usage_limit"] = Number{0};
  EXPECT_EQ(verdict(), "held");
  begin().ring_blocks = 8;
  EXPECT_EQ(verdict(), "violated: undue-strategy");
  script.due.ring = DueEffects::Ring::always;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, WantsARingForTheBlocksThatLegacyReadsWithOne) {
  legacy.trace = {direct_visit(3, 8)};
  streamified.trace += {stream_read(3, 16), hand_over(3), stream_read(4)};
  EXPECT_EQ(verdict(), "held");
  streamified.trace[1] = stream_read(3);
  EXPECT_EQ(verdict(), "violated: no-strategy");
  streamified.trace[1].strategy_use = StrategyUse::missing;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, WantsAStreamEndedUnlessAnAbortCameAfterItsBeginning) {
  EXPECT_EQ(verdict(), "held");
  streamified.effects.last_stream_before_an_abort = 0;
  EXPECT_EQ(verdict(), "violated: stream-never-ended");
  streamified.trace.push_back(mark_of(Mark::end));
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, WantsADueCheckInACallbackThatSkipsManyBlocks) {
  streamified.trace += {ask(50), ask(59), paused(ask(99))};
  script.due.interrupt_checks_while_skipping = true;
  EXPECT_EQ(verdict(), "held");
  streamified.trace.push_back(ask(109));
  EXPECT_EQ(verdict(), "violated: no-check-while-skipping");
  script.due = {};
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, KeepsAStreamToItsSettings) {
  TraceRecord& read = add_cold_read(0);
  read.ios = 2;
  read.requested = 4;
  EXPECT_EQ(verdict(), "held");
  read.requested = 5;
  EXPECT_EQ(verdict(), "violated: read-too-long");
  read.ios = 3;
  EXPECT_EQ(verdict(), "violated: too-many-reads-in-flight");
}

TEST_F(SameSideEffects, WantsALongColdRunCombinedUnlessPinsAreShort) {
  for (std::uint32_t block = 0; block < 32; ++block) add_cold_read(block);
  EXPECT_EQ(verdict(), "held");
  TraceRecord& last = add_cold_read(32);
  EXPECT_EQ(verdict(), "violated: reads-never-combined");
  last.allowance = 3;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, WantsEachReadCountedOnce) {
  add_cold_read(0);
  streamified.effects.blocks_read_by_streams = 1;
  EXPECT_EQ(verdict(), "held");
  streamified.effects.blocks_read_by_streams = 2;
  EXPECT_EQ(verdict(), "violated: reads-counted-twice");
  streamified.effects.blocks_read = 0;
  EXPECT_EQ(verdict(), "violated: reads-not-counted");
}

TEST_F(SameSideEffects, WantsVacuumChargedForItsReads) {
  streamified.effects.least_cost = 28;
  streamified.effects.cost_charged = 10;
  EXPECT_EQ(verdict(), "held");
  streamified.effects.cost_charged = 9;
  EXPECT_EQ(verdict(), "violated: reads-not-charged");
}

TEST_F(SameSideEffects, WantsThePredicateLocksOfLegacy) {
  legacy.effects.predicate_lock_hash = 1;
  EXPECT_EQ(verdict(), "violated: other-predicate-locks");
}

TEST_F(SameSideEffects, WantsADuePredicateLockOfASerializableScanOfASharedRelation) {
  streamified.trace.push_back(direct_visit(0));
  script.due.predicate_locks = true;
  streamified.effects.was_serializable = true;
  EXPECT_EQ(verdict(), "held");
  streamified.trace.push_back(hand_over(0));
  EXPECT_EQ(verdict(), "violated: no-predicate-lock");
  streamified.relations[0].temporary = true;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, WantsTheSameBlocksDirtiedWhereThePagesAreCompared) {
  legacy.effects.dirtied[3] = true;
  EXPECT_EQ(verdict(), "held");
  legacy.pages_after = streamified.pages_after = {"t main 3"};
  EXPECT_EQ(verdict(), "violated: other-blocks-dirtied");
  script.pages_depend_on_eviction = true;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, LetsAReaderDirtyOnlyAFewBlocksIfLegacyDirtiesNone) {
  streamified.effects.dirtied = 0xFF;
  EXPECT_EQ(verdict(), "held");
  streamified.effects.dirtied = 0x1FF;
  EXPECT_EQ(verdict(), "violated: other-blocks-dirtied");
}

TEST_F(SameSideEffects, DoesNotApplyOnceAnEventHasHappened) {
  begin().in_vacuum_or_analyze = true;
  execution.tested.events = {{"evict"}};
  EXPECT_NE(verdict(), "held");
  legacy.trace.push_back(event_at(0));
  EXPECT_THAT(verdict(), is_not_applicable("an event"));
}

TEST_F(SameSideEffects, WantsSynchronousReadsExactlyWhereTheConcurrencyIsZero) {
  for (std::uint32_t read = 0; read < 31; ++read) add_cold_read(2 * read).synchronous = true;
  EXPECT_EQ(verdict(), "held");
  add_cold_read(70).synchronous = true;
  EXPECT_EQ(verdict(), "violated: reads-never-asynchronous");
  begin().synchronous = true;
  EXPECT_EQ(verdict(), "held");
  add_cold_read(80);
  EXPECT_EQ(verdict(), "violated: asynchronous-read");
}

TEST_F(SameSideEffects, WantsAdviceForScatteredReadsExactlyWhereItIsAllowed) {
  begin().advised = true;
  for (std::uint32_t read = 0; read < 31; ++read) add_cold_read(2 * read);
  EXPECT_EQ(verdict(), "held");
  add_cold_read(70);
  EXPECT_EQ(verdict(), "violated: reads-never-advised");
  begin().io_limit = 1;
  EXPECT_EQ(verdict(), "held");
  begin().io_limit = 2;
  streamified.trace[5].advised = true;
  EXPECT_EQ(verdict(), "held");
  begin().advised = false;
  EXPECT_EQ(verdict(), "violated: undue-advice");
}

TEST_F(SameSideEffects, TakesNoChoiceOfRingFromABlockThatLegacyAlsoReadWithAWrongStrategy) {
  legacy.trace = {direct_visit(3, 8), direct_visit(3, 8)};
  streamified.trace += {stream_read(3, 8), hand_over(3), stream_read(3), hand_over(3)};
  EXPECT_EQ(verdict(), "violated: no-strategy");
  legacy.trace[1].strategy_use = StrategyUse::freed;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, WantsAdviceToStopInASequentialRun) {
  begin().advised = true;
  begin().combine_limit = 1;
  for (std::uint32_t block = 0; block < 33; ++block) add_cold_read(block).advised = true;
  EXPECT_EQ(verdict(), "held");
  add_cold_read(33).advised = true;
  EXPECT_EQ(verdict(), "violated: advice-never-stops");
  streamified.trace.back().block = 34;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, LeavesAdviceAloneInARunThatACachedBlockHasInterrupted) {
  begin().advised = true;
  begin().combine_limit = 1;
  add_cold_read(0).advised = true;
  streamified.trace.push_back(stream_read(90));
  for (std::uint32_t block = 1; block < 40; ++block) add_cold_read(block).advised = true;
  EXPECT_EQ(verdict(), "held");
  streamified.trace[1].block = 80;
  EXPECT_EQ(verdict(), "violated: advice-never-stops");
}

TEST_F(SameSideEffects, WantsTheLookAheadToShrinkOnCachedBlocks) {
  const TraceRecord hit = with(stream_read(0), [](auto& record) { record.pins = 17; });
  streamified.trace.insert(streamified.trace.end(), 191, hit);
  EXPECT_EQ(verdict(), "held");
  streamified.trace.push_back(hit);
  EXPECT_EQ(verdict(), "violated: look-ahead-never-shrinks");
  streamified.trace.back().pins = 16;
  EXPECT_EQ(verdict(), "held");
  add_cold_read(1);
  streamified.trace.push_back(hit);
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, AsksNoCheckBetweenDeadEntriesButStillADelayPoint) {
  add_blocks(10, paused(direct_visit(0)), hand_over(0));
  script.due.may_pass_dead_entries = true;
  EXPECT_EQ(verdict(), "violated: no-delay-point");
}

TEST_F(SameSideEffects, AllowsOtherPredicateLocksWhereTheTargetDoes) {
  legacy.effects.predicate_lock_hash = 1;
  streamified.effects.was_serializable = true;
  EXPECT_EQ(verdict(), "violated: other-predicate-locks");
  script.due.predicate_locks_may_differ = true;
  EXPECT_EQ(verdict(), "held");
}

}  // namespace
}  // namespace streamcheck
