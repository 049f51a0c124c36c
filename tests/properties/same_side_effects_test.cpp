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
    for (int left = count; left > 0; --left) {
      const auto block = static_cast<std::uint32_t>(legacy.trace.size());
      legacy.trace.emplace_back(on_legacy).block = block;
      streamified.trace.emplace_back(on_streamified).block = block;
    }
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

TEST_F(SameSideEffects, LetsAPauseMoveAcrossOneBlockOnly) {
  add_blocks(2, paused(direct_visit(0)), hand_over(0));
  EXPECT_EQ(verdict(), "held");
  add_blocks(1, paused(direct_visit(0)), hand_over(0));
  EXPECT_EQ(verdict(), "violated: no-check-for-interrupts no-delay-point");
  execution.sides.majors_differ = true;
  EXPECT_THAT(verdict(), is_excused("major versions"));
}

TEST_F(SameSideEffects, TakesEachPauseInTheCallbackForOneBlock) {
  streamified.trace.insert(streamified.trace.end(), 20, paused(ask(0)));
  add_blocks(22, paused(direct_visit(0)), hand_over(0));
  EXPECT_EQ(verdict(), "held");
  add_blocks(1, paused(direct_visit(0)), hand_over(0));
  EXPECT_NE(verdict(), "held");
}

TEST_F(SameSideEffects, WantsAPauseThatLegacyLacksOnlyIfItIsDue) {
  add_blocks(10, direct_visit(0), hand_over(0));
  EXPECT_EQ(verdict(), "held");
  script.due.delay_points = true;
  EXPECT_EQ(verdict(), "violated: no-delay-point");
  begin().excludes_others = true;
  EXPECT_EQ(verdict(), "held");
  script.due = {.interrupt_checks = true};
  EXPECT_EQ(verdict(), "violated: no-check-for-interrupts");
  add_blocks(1, direct_visit(0), paused(hand_over(0)));
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, WantsTheFlagThatFitsTheWorkOnAnyPath) {
  begin().work = Work::maintenance;
  EXPECT_EQ(verdict(), "violated: no-maintenance-flag");
  begin().maintenance = true;
  EXPECT_EQ(verdict(), "held");
  begin().work = Work::query;
  EXPECT_EQ(verdict(), "violated: undue-maintenance-flag");
  begin().work = Work::unknown;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SameSideEffects, RefusesACallbackThatMayBlockInABatch) {
  streamified.trace.push_back(ask(1));
  EXPECT_EQ(verdict(), "held");
  streamified.trace.back().blocking_call = BlockingCall::buffer_lock;
  EXPECT_EQ(verdict(), "violated: batch-callback-locks-a-buffer");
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
  streamified.effects.hits_of_streams = 2;
  EXPECT_EQ(verdict(), "held");
  streamified.trace[1] = stream_read(3);
  EXPECT_EQ(verdict(), "violated: other-strategy");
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
  streamified.trace += {paused(ask(50)), ask(51), paused(ask(99))};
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

TEST_F(SameSideEffects, WantsEachReadCountedOnce) {
  add_cold_read(0).pins_taken = 1;
  streamified.effects.blocks_read_by_streams = 1;
  EXPECT_EQ(verdict(), "held");
  streamified.effects.blocks_read_by_streams = 2;
  EXPECT_EQ(verdict(), "violated: reads-counted-twice");
  streamified.effects.blocks_read = 0;
  EXPECT_EQ(verdict(), "violated: reads-not-counted");
}

TEST_F(SameSideEffects, WantsEachHitCountedOnce) {
  add_cold_read(0).pins_taken = 1;
  streamified.effects.blocks_read_by_streams = 1;
  TraceRecord& hit = streamified.trace.emplace_back(streamified.trace.back());
  hit.needs_wait = false;
  EXPECT_EQ(verdict(), "violated: hits-not-counted");
  streamified.effects.hits_of_streams = 1;
  EXPECT_EQ(verdict(), "held");
  streamified.effects.hits_of_streams = 2;
  EXPECT_EQ(verdict(), "violated: hits-counted-twice");
}

TEST_F(SameSideEffects, WantsVacuumChargedForItsReads) {
  streamified.effects.least_cost = 28;
  streamified.effects.cost_charged = 10;
  EXPECT_EQ(verdict(), "held");
  streamified.effects.cost_charged = 0;
  EXPECT_EQ(verdict(), "violated: reads-not-charged");
}

TEST_F(SameSideEffects, WantsThePredicateLocksOfLegacy) {
  legacy.sightings = {{Sighting::predicate_lock}};
  EXPECT_EQ(verdict(), "violated: other-predicate-locks");
  script.work_varies = Excuse::callback_sees_progress;
  EXPECT_THAT(verdict(), is_excused("the callback decides"));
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

TEST_F(SameSideEffects, WantsTheSameBlocksDirtiedButLetsTheSecondReaderFindThemPruned) {
  legacy.sightings = {{.kind = Sighting::dirtied, .block = 3}};
  EXPECT_EQ(verdict(), "held");
  std::swap(legacy.sightings, streamified.sightings);
  EXPECT_EQ(verdict(), "violated: other-blocks-dirtied");
  std::swap(legacy.sightings, streamified.sightings);
  script.effect = Effect::changes;
  EXPECT_EQ(verdict(), "violated: other-blocks-dirtied");
  script.layout_varies = Excuse::what_is_cached;
  EXPECT_THAT(verdict(), is_excused("what is cached"));
}

TEST_F(SameSideEffects, ComparesNothingOnceAnEventHasHappened) {
  legacy.log = {"a line"};
  execution.tested.events = {{"evict"}};
  EXPECT_EQ(verdict(), "violated: log");
  legacy.trace.push_back(event_at(0));
  EXPECT_THAT(verdict(), is_excused("another backend"));
}

TEST_F(SameSideEffects, WantsSynchronousReadsWhereTheConcurrencyIsZero) {
  begin().synchronous = true;
  add_cold_read(70).synchronous = true;
  EXPECT_EQ(verdict(), "held");
  add_cold_read(80);
  EXPECT_EQ(verdict(), "violated: asynchronous-read");
}

TEST_F(SameSideEffects, WantsAdviceOnlyWhereItIsAllowed) {
  add_cold_read(70).advised = true;
  begin().advised = true;
  EXPECT_EQ(verdict(), "held");
  begin().advised = false;
  EXPECT_EQ(verdict(), "violated: undue-advice");
}

TEST_F(SameSideEffects, WantsTheCheckForAConflictWithAWriterUnlessThatRaced) {
  legacy.trace.push_back(event_at(0));
  streamified.trace.push_back(event_at(0));
  legacy.effects.checked_for_a_conflict = true;
  EXPECT_THAT(verdict(), testing::StartsWith("violated: serializable-conflict"));
  streamified.raced = true;
  EXPECT_THAT(verdict(), is_excused("another backend"));
  streamified.raced = false;
  streamified.effects.checked_for_a_conflict = true;
  EXPECT_THAT(verdict(), is_excused("another backend"));
}

}  // namespace
}  // namespace streamcheck
