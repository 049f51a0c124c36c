#include "framework/engine/execute/turn_order.h"

#include "framework/engine/execute/pending_switches.h"
#include "tests/support/outcomes.h"

namespace streamcheck {
namespace {

HeldReadView held_for(int actor, std::uint32_t block, std::uint32_t releases_before = 0) {
  HeldReadView view{.releases_before = releases_before, .read = disk_read(block, block + 4)};
  view.read.actor = static_cast<std::int8_t>(actor);
  return view;
}

Switch at_a_read_to(int to) {
  return {.gate = TurnCause::read_gate, .to = to, .block = 5, .attempt = 1};
}

struct Turns : testing::Test {
  TurnOrder order{ActorSet{0b111}, ActorSet{0b100}};
};

TEST_F(Turns, GoBackToTheActorThatGaveThem) {
  ASSERT_TRUE(order.take(at_a_read_to(1)) && order.take(at_a_read_to(2)));
  for (const int next : {1, 0, no_actor}) {
    order.finish();
    EXPECT_EQ(order.current(), next);
  }
}

TEST_F(Turns, NeverGoToAnAbsentOrFinishedActor) {
  EXPECT_FALSE(TurnOrder(ActorSet{0b001}, {}).take(at_a_read_to(1)));
  ASSERT_TRUE(order.take(at_a_read_to(1)));
  order.finish();
  EXPECT_FALSE(order.take(at_a_read_to(1)));
  EXPECT_EQ(order.current(), 0);
}

TEST_F(Turns, GoToAWriterOnlyOnceTheOperationReads) {
  EXPECT_FALSE(order.take({.gate = TurnCause::step_gate, .to = 2}));
  EXPECT_TRUE(order.take({.gate = TurnCause::block_gate, .to = 2}));
}

TEST_F(Turns, ReleaseOwnReadsOldestFirstAndDelayedOnesLast) {
  Standstill standstill{{held_for(1, 0, 0), held_for(0, 20, 1), held_for(0, 10, 2)}};
  EXPECT_EQ(order.way_on(standstill).release->read.first_block, 20);
  standstill.held[1].delayed = true;
  EXPECT_EQ(order.way_on(standstill).release->read.first_block, 10);
}

TEST_F(Turns, PassToTheOwnerOfAnAwaitedReadUnlessTheWaiterStays) {
  const Standstill standstill{{held_for(0, 4)}};
  TurnOrder staying = order;
  ASSERT_TRUE(order.take(at_a_read_to(1)));
  EXPECT_EQ(order.way_on(standstill).next_actor, 0);
  ASSERT_TRUE(staying.take({.gate = TurnCause::read_gate, .to = 1, .stays = true}));
  EXPECT_TRUE(staying.way_on(standstill).release);
}

TEST_F(Turns, HaveNoWayOnWhenAllWaitAndNothingIsHeld) {
  ASSERT_TRUE(order.take(at_a_read_to(1)));
  const WayOn way = order.way_on({.waits_for_a_lock = true});
  EXPECT_FALSE(way.release || way.next_actor);
}

TEST_F(Turns, EndAnActorOnceAndOnlyCancelTheOperation) {
  ASSERT_TRUE(order.take({.gate = TurnCause::read_gate, .to = 1, .then = Ending::terminate}));
  ASSERT_TRUE(order.take({.gate = TurnCause::read_gate, .to = 0, .then = Ending::terminate}));
  EXPECT_EQ(order.take_ending(), Ending::cancel);
  EXPECT_EQ(order.take_ending(), Ending::go_on);
  order.finish();
  EXPECT_EQ(order.take_ending(), Ending::terminate);
}

TEST(PendingSwitches, CountEachOfTheActorsReadsOfTheBlockOnce) {
  PendingSwitches switches({{.gate = TurnCause::read_gate, .to = 1, .block = 5, .attempt = 2}});
  EXPECT_FALSE(switches.at_held_reads(0, {held_for(0, 4, 0)}));
  EXPECT_FALSE(
      switches.at_held_reads(0, {held_for(0, 4, 0), held_for(1, 4, 1), held_for(0, 8, 2)}));
  ASSERT_EQ(switches.at_held_reads(0, {held_for(0, 5, 3)}), 0);
  EXPECT_FALSE(switches.are_all_reached());
  EXPECT_EQ(switches.reach(0).to, 1);
  EXPECT_TRUE(switches.are_all_reached());
  EXPECT_FALSE(switches.at_held_reads(0, {held_for(0, 5, 3)}));
}

}  // namespace
}  // namespace streamcheck
