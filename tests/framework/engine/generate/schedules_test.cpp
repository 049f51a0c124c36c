#include "framework/engine/generate/schedules.h"

#include "framework/schema/schedule.h"
#include "tests/support/generated.h"
#include "tests/support/outcomes.h"

namespace streamcheck {
namespace {

class Schedules : public testing::Test {
 protected:
  Schedules() {
    execution.tested = cases_of(target, 1, 1).front();
    for (std::uint32_t block = 32; block < 64; ++block) clean.trace.push_back(direct_visit(block));
    clean.reads = {disk_read(32, 48), disk_read(48, 64)};
  }

  std::vector<Case> drawn(Number count, bool must_meet = false) {
    return aimed_schedules(execution, target, choice, count, must_meet);
  }

  std::set<std::string> kinds_of_actor() {
    std::set<std::string> kinds;
    for (const Case& tested : drawn(300)) {
      for (const Entry& actor : tested.actors) kinds.insert(actor.kind);
    }
    return kinds;
  }

  const Target& target = target_named("seq-scan");
  Execution execution = plain_execution();
  streamcheck::Run& clean = execution.streamified.clean;
  SideChoice choice;
};

TEST_F(Schedules, BeginAtAGateOfTheCleanRunAndDependOnTheCaseAlone) {
  std::set<TurnCause> gates;
  std::set<Ending> endings;
  for (const Case& tested : drawn(300)) {
    const std::vector<Switch> switches = switches_of(tested, {"t"});
    const Switch& first = switches.at(0);
    EXPECT_EQ(first.actor, 0);
    EXPECT_TRUE(first.gate == TurnCause::step_gate || (first.block >= 32 && first.block < 64));
    for (const Switch& change : switches) {
      EXPECT_LE(std::max(change.actor, change.to), std::ssize(tested.actors));
      gates.insert(change.gate);
      endings.insert(change.then);
    }
  }
  EXPECT_EQ(gates.size(), 4);
  EXPECT_EQ(endings.size(), 3);
  EXPECT_TRUE(drawn(5) == drawn(5));
}

TEST_F(Schedules, UseEveryKindOfActorButACopyOfStepsThatWrite) {
  EXPECT_THAT(kinds_of_actor(),
              testing::UnorderedElementsAre("reader", "copy", "evict", "invalidate", "checkpoint",
                                            "grow", "truncate"));
  execution.script.effect = Effect::writes;
  EXPECT_FALSE(kinds_of_actor().contains("copy"));
}

TEST_F(Schedules, SendAReaderAtAHeldReadWhereBackendsMustMeet) {
  const Case tested = drawn(1, true).at(0);
  const Switch change = switches_of(tested, {"t"}).at(0);
  const Values& reader = tested.actors.at(0).values;
  EXPECT_EQ(change.gate, TurnCause::read_gate);
  EXPECT_GE(change.block, reader.number("first"));
  EXPECT_LT(change.block, reader.number("first") + reader.number("count"));
}

TEST_F(Schedules, AreNoneWithoutAReadOrForATemporaryRelation) {
  clean.relations[0].temporary = true;
  EXPECT_TRUE(drawn(3).empty());
  clean.relations[0].temporary = false;
  clean.reads.clear();
  EXPECT_TRUE(drawn(3).empty());
}

}  // namespace
}  // namespace streamcheck
