#include "framework/engine/conclude/patch_coverage.h"

#include <gmock/gmock.h>

namespace streamcheck {
namespace {

// Line N has the point N, and line 3 a second copy at 30.
Summary summary_with_patch() {
  Patch patch{.files = {{"a.c",
                         {{1, "context"},
                          {2, "", true, {2}},
                          {3, "", true, {3, 30}},
                          {4, "", true, {4}},
                          {5, "", true, {5}},
                          {6, "comment", true}}}},
              .breakages = {{.point = 2}, {.point = 2}, {.point = 30}, {.point = 4}},
              .points = {2, 3, 4, 5, 30}};
  return {.patch = std::make_shared<Patch>(std::move(patch))};
}

TEST(PatchCoverage, CountsALineThatAnyTargetRanInAnyCopy) {
  Summary summary = summary_with_patch();
  tally_of(summary, "one").points_run = {{2}, {2}};
  tally_of(summary, "other").points_run = {{30}};
  const FileCoverage file = patch_coverage(summary).at(0);
  EXPECT_EQ(std::tuple(file.changed, file.ran, file.ran_after_fault), std::tuple(4, 2, 1));
  EXPECT_EQ(patch_gaps(summary).at(0).what, "a.c: never ran: 4-5");
  tally_of(summary, "other").points_run += {{4, 5}};
  EXPECT_TRUE(patch_gaps(summary).empty());
}

TEST(PatchCoverage, PointsToSqlTargetsIfNothingRan) {
  EXPECT_THAT(patch_gaps(summary_with_patch()).at(0).remedy, testing::HasSubstr("SQL target"));
}

TEST(PatchCoverage, LeavesOutATargetThatOnlyBrushesThePatch) {
  Summary summary = summary_with_patch();
  for (CodePoint point = 2; point < 100; ++point) tally_of(summary, "main").points_run += {{point}};
  tally_of(summary, "brushes").points_run = {{2}};
  tally_of(summary, "own-point").points_run = {{100}};
  EXPECT_EQ(targets_worth_the_time(summary), (std::set<std::string>{"main", "own-point"}));
}

TEST(PatchCoverage, GivesMostToTheTargetThatAloneRunsAPart) {
  Summary summary = summary_with_patch();
  tally_of(summary, "alone").points_run = {{2, 3}};
  tally_of(summary, "shared").points_run = {{2}};
  tally_of(summary, "none");
  EXPECT_EQ(shares_of_patch(summary),
            (std::map<std::string, double>{{"alone", 1}, {"shared", 0.5 / 1.5}}));
}

TEST(PatchCoverage, CountsABreakageAsTriedOnlyIfItRan) {
  Summary summary = summary_with_patch();
  tally_of(summary, "one").points_run = {{2, 30}};
  summary.breakages = {{3, "a/signature"}, {5, ""}, {}, {}};
  const BreakageCounts counts = breakage_counts(summary);
  EXPECT_EQ(std::tuple(counts.tried, counts.noticed, counts.not_tried, counts.never_ran),
            std::tuple(2, 1, 1, 1));
  EXPECT_THAT(counts.unnoticed, testing::ElementsAre(1));
}

}  // namespace
}  // namespace streamcheck
