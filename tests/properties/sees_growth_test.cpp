#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct SeesGrowth : PropertyTest {
  SeesGrowth() : PropertyTest("sees-growth") {
    legacy.relations[0].blocks_after = streamified.relations[0].blocks_after = 12;
    legacy.trace = streamified.trace = {hand_over(3), event_at(3), hand_over(10)};
  }
};

TEST_F(SeesGrowth, HoldsWhenBothSidesVisitTheSameNewBlocks) {
  EXPECT_EQ(verdict(), "held");
}

TEST_F(SeesGrowth, FailsOnANewBlockThatOnlyLegacyVisits) {
  legacy.trace.push_back(direct_visit(9));
  EXPECT_EQ(verdict(), "held");
  legacy.trace.push_back(direct_visit(11));
  EXPECT_EQ(verdict(), "violated: new-block-missed");
}

TEST_F(SeesGrowth, FailsOnABlockOfTheTargetsListThatBothSidesMiss) {
  streamified.must_visit = {"10"};
  EXPECT_EQ(verdict(), "held");
  streamified.must_visit = {"10", "11"};
  EXPECT_EQ(verdict(), "violated: new-block-missed");
}

TEST_F(SeesGrowth, ExcusesGrowthThatMayHaveComeAfterTheScan) {
  streamified.must_visit = {"11"};
  streamified.trace[0] = direct_visit(3);
  EXPECT_EQ(verdict(), "held");
  streamified.trace[0] = hand_over(3);
  streamified.trace[1].overlapped = true;
  EXPECT_THAT(verdict(), is_not_applicable("grown differently"));
}

TEST_F(SeesGrowth, GoesByTheTargetsListAloneWhereAnEventRaced) {
  streamified.raced = true;
  legacy.trace.push_back(direct_visit(11));
  EXPECT_THAT(verdict(), is_not_applicable("grown differently"));
  streamified.must_visit = {"10"};
  EXPECT_EQ(verdict(), "held");
  streamified.must_visit = {"11"};
  EXPECT_EQ(verdict(), "violated: new-block-missed");
}

TEST_F(SeesGrowth, DoesNotGoByAnotherMajorVersion) {
  execution.sides.majors_differ = true;
  legacy.trace.push_back(direct_visit(11));
  EXPECT_THAT(verdict(), is_not_applicable("grown differently"));
}

TEST_F(SeesGrowth, DoesNotApplyWithoutGrowth) {
  streamified.relations[0].blocks_after = 10;
  EXPECT_THAT(verdict(), is_not_applicable("did not grow"));
}

}  // namespace
}  // namespace streamcheck
