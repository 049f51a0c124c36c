#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct ExpectedResult : PropertyTest {
  ExpectedResult() : PropertyTest("expected-result") { script.steps[0].expected = Rows{"1", "2"}; }
};

TEST_F(ExpectedResult, HoldsWhenBothSidesMeetIt) {
  EXPECT_EQ(verdict(), "held");
}

TEST_F(ExpectedResult, FailsOnABugThatBothSidesHave) {
  legacy.steps[0].rows = streamified.steps[0].rows = {"1"};
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(ExpectedResult, FailsOnAnError) {
  fail_with(streamified, "XX000", "bad block 7");
  EXPECT_EQ(verdict(), "violated: scan-fails-bad-block");
}

TEST_F(ExpectedResult, FailsOnACheckThatGivesARow) {
  script.observations = {check("dead-row", "")};
  legacy.observations = streamified.observations = {{}};
  EXPECT_EQ(verdict(), "held");
  streamified.observations = {{{"(0,1)"}}};
  EXPECT_EQ(verdict(), "violated: dead-row");
}

TEST_F(ExpectedResult, FailsOnTheTargetsOwnFunction) {
  script.expectation = [](const streamcheck::Run&) { return Shortfall{"blocks", "too few"}; };
  EXPECT_EQ(verdict(), "violated: blocks");
}

TEST_F(ExpectedResult, UsesAPredictionUnlessAnEventHasOutdatedIt) {
  script.steps[0].expected.reset();
  streamified.predictions[0] = {{"3"}};
  EXPECT_EQ(verdict(), "violated: scan");
  streamified.trace = {event_at(1)};
  EXPECT_EQ(verdict(), "held");
  script.has_fixed_predictions = true;
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(ExpectedResult, ExcusesTheLegacySideOnlyIfItIsABaseline) {
  legacy.steps[0].rows = {"1"};
  EXPECT_EQ(verdict(), "violated: scan");
  execution.sides.legacy_by = LegacyBy::baseline;
  EXPECT_EQ(verdict(), "held");
  streamified.steps[0].rows = {"3"};
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(ExpectedResult, ExcusesAnErrorButNotAWrongResultOfAUsersOperation) {
  script.may_fail = true;
  execution.tested.sql = "-- streamcheck: operation";
  streamified.steps[0].rows = {"1"};
  EXPECT_EQ(verdict(), "violated: scan");
  fail_with(streamified, "22012", "division by zero");
  EXPECT_THAT(verdict(), is_not_applicable("the operation fails without a fault"));
}

TEST_F(ExpectedResult, DoesNotApplyToARunThatRanOutOfBuffers) {
  run_out_of_buffers(streamified);
  EXPECT_THAT(verdict(), is_not_applicable("out of buffers"));
}

TEST_F(ExpectedResult, ExcusesNoInternalErrorOfAUsersOperation) {
  script.may_fail = true;
  execution.tested.sql = "-- streamcheck: operation";
  fail_with(legacy, "XX002", "bad page");
  fail_with(streamified, "XX002", "bad page");
  EXPECT_THAT(verdict(), testing::StartsWith("violated: scan-fails-bad-page"));
  legacy = plain_execution().legacy.clean;
  fail_with(streamified, "58P01", "could not open file \"base/5/16384.1\"");
  EXPECT_THAT(verdict(), testing::StartsWith("violated: scan-fails-could-not-open-file"));
  fail_with(streamified, "58P01", "could not open file \"my.csv\" for reading");
  EXPECT_THAT(verdict(), is_not_applicable("fails without a fault"));
}

TEST_F(ExpectedResult, GoesOnAfterAWrongStepWithThoseThatAreUnrelated) {
  script.steps += {expect("scan-after-reversal", "", {"1"}), expect("count", "", {"1"})};
  legacy.steps += {{{"1"}}, {{"1"}}};
  streamified.steps = {{}, {}, {}};
  EXPECT_EQ(verdict(), "violated: scan scan count");
}

}  // namespace
}  // namespace streamcheck
