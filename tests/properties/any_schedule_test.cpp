#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct AnySchedule : PropertyTest {
  AnySchedule() : PropertyTest("any-schedule") {}

  ActorRun& add(const std::string& kind, Role role) {
    return add_actor(execution, execution.streamified, kind, role);
  }

  streamcheck::Run& scheduled() { return *execution.streamified.faulted; }

  static void fail(ActorRun& actor, const std::string& sqlstate, const std::string& message) {
    actor.error = actor.steps.back().error = SqlError{sqlstate, message};
  }
};

TEST_F(AnySchedule, HoldsWhenEachGetsItsResult) {
  add("reader", Role::reads);
  EXPECT_EQ(verdict(), "held");
}

TEST_F(AnySchedule, DoesNotApplyUnlessAnotherActorRan) {
  EXPECT_THAT(verdict(), is_not_applicable("no schedule"));
  add("reader", Role::reads).has_begun = false;
  EXPECT_THAT(verdict(), is_not_applicable("never passed"));
  streamified.relations[0].temporary = true;
  EXPECT_THAT(verdict(), is_not_applicable("temporary"));
}

TEST_F(AnySchedule, FailsOnAnotherResultOfTheOperation) {
  add("reader", Role::reads);
  scheduled().steps[0].rows = {"1"};
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(AnySchedule, AsksOnlyTheExpectationBesideAWriter) {
  add("grow", Role::writes);
  scheduled().steps[0].rows = {"1", "2", "3"};
  EXPECT_EQ(verdict(), "held");
  script.steps[0].expected = Rows{"1", "2"};
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(AnySchedule, FailsWhenAReaderGetsAnInvalidPage) {
  add("reader", Role::reads).steps[0].rows = {"no valid page for block 3"};
  EXPECT_EQ(verdict(), "violated: reader-blocks");
}

TEST_F(AnySchedule, ComparesACopyWithTheCleanRunUnlessTheRelationChanges) {
  ActorRun& copy = add("copy", Role::copies);
  script.actors[0].steps = script.steps;
  copy.steps = streamified.steps;
  EXPECT_EQ(verdict(), "held");
  copy.steps[0].rows = {"2"};
  execution.tested.events = {{"evict"}};
  EXPECT_EQ(verdict(), "violated: scan");
  execution.tested.events = {{"grow"}};
  EXPECT_EQ(verdict(), "held");
}

TEST_F(AnySchedule, ComparesAUsersReaderWithItsRunAlone) {
  ActorRun& adder = add("adder", Role::reads);
  script.actors[0].steps = {{"SELECT sum(id) FROM t", "statement"}};
  adder.alone = adder.steps = {{{"3"}}};
  EXPECT_EQ(verdict(), "held");
  adder.steps = {{{"2"}}};
  EXPECT_EQ(verdict(), "violated: adder-statement");
}

TEST_F(AnySchedule, LetsAnActorFailOnlyOfAFailedReadOrTheSchedule) {
  ActorRun& reader = add("reader", Role::reads);
  fail(reader, "58030", "could not read \"base/5/16384\"");
  EXPECT_EQ(verdict(), "violated: reader-fails-could-not-read");
  reader.was_ended = true;
  EXPECT_EQ(verdict(), "held");
  reader.was_ended = false;
  add_fault(execution, execution.streamified, "eof", 3);
  EXPECT_EQ(verdict(), "violated: reader-fails-could-not-read");
  add_fault(execution, execution.streamified, "eio", 4);
  EXPECT_EQ(verdict(), "held");
}

TEST_F(AnySchedule, LetsAUsersActorFailUnlessTheErrorIsInternal) {
  ActorRun& writer = add("appender", Role::writes);
  script.actors[0].steps[0].origin = "my.sql:9";
  fail(writer, "23505", "duplicate key");
  EXPECT_EQ(verdict(), "held");
  fail(writer, "XX000", "lost track");
  EXPECT_EQ(verdict(), "violated: appender-fails-lost-track");
}

TEST_F(AnySchedule, AsksOnlySoundnessOfAPathThatPinsMayHaveHeldUp) {
  add("reader", Role::reads);
  script.observations_after_error = {check("sound", "")};
  scheduled().steps[0].rows = {"1"};
  scheduled().may_be_half_done = true;
  scheduled().observations = {{}};
  EXPECT_THAT(verdict(), is_excused("another backend"));
  scheduled().observations = {{{"a row has no entry"}}};
  EXPECT_THAT(verdict(), testing::StartsWith("violated: sound;"));
}

TEST_F(AnySchedule, LetsAUsersOperationFailOnlyIfItWrites) {
  add("reader", Role::reads);
  script.may_fail = true;
  fail_with(scheduled(), "55P03", "could not obtain lock");
  EXPECT_THAT(verdict(), testing::StartsWith("violated"));
  scheduled().may_be_half_done = true;
  EXPECT_THAT(verdict(), is_excused("another backend"));
  fail_with(scheduled(), "XX000", "lost track");
  EXPECT_EQ(verdict(), "violated: scan-fails-lost-track");
}

TEST_F(AnySchedule, LeavesTheOperationToErrorsSurfaceOnlyIfAReadFailedOrItWasCancelled) {
  add("reader", Role::reads);
  fail_with(scheduled(), "57014", "canceled");
  EXPECT_EQ(verdict(), "violated: scan-fails-canceled");
  scheduled().was_cancelled = true;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(AnySchedule, SaysNothingOfADeadlockOrACrash) {
  fail(add("reader", Role::reads), "40P01", "deadlock detected");
  EXPECT_THAT(verdict(), is_not_applicable("deadlocked"));
  crash(scheduled());
  EXPECT_THAT(verdict(), is_not_applicable("crashed"));
  EXPECT_THAT(verdict_of("no-crash", execution), testing::StartsWith("violated"));
}

}  // namespace
}  // namespace streamcheck
