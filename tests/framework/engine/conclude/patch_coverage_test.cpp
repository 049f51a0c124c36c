#include "framework/engine/conclude/patch_coverage.h"

#include <gmock/gmock.h>

#include "framework/engine/conclude/gaps.h"
#include "framework/engine/conclude/patch_gaps.h"
#include "framework/evidence/runs.h"

namespace streamcheck {
namespace {

// Line N has the point N, and line 3 a second copy at 30.
Summary summary_with_patch() {
  const auto line = [](int number, CodePoints points, const char* function) {
    return PatchLine{
        .number = number, .is_changed = true, .points = std::move(points), .function = function};
  };
  PatchLine internal_error = line(7, {7}, "g");
  internal_error.cannot_happen = true;
  Patch patch{.files = {{"a.c",
                         {{1, "context"},
                          line(2, {2}, "f"),
                          line(3, {3, 30}, "f"),
                          line(4, {4}, "g"),
                          line(5, {5}, "g"),
                          {6, "comment", true},
                          internal_error}}},
              .breakages = {{.point = 2}, {.point = 2}, {.point = 30}, {.point = 4}},
              .points = {2, 3, 4, 5, 7, 30}};
  return {.patch = std::make_shared<Patch>(std::move(patch))};
}

std::vector<std::string> keys_of(const std::vector<Gap>& gaps) {
  std::vector<std::string> keys;
  keys.reserve(gaps.size());
  for (const Gap& gap : gaps) keys.push_back(gap.key);
  return keys;
}

TEST(PatchCoverage, CountsALineThatAnyTargetRanInAnyCopy) {
  Summary summary = summary_with_patch();
  tally_of(summary, "one").points_run = {{2}, {2}};
  tally_of(summary, "other").points_run = {{30}};
  const FileCoverage file = patch_coverage(summary).at(0);
  EXPECT_EQ(std::tuple(file.changed, file.ran, file.ran_after_fault), std::tuple(4, 2, 1));
  EXPECT_EQ(patch_gaps(summary).at(0).what, "lines 4-5 of a.c, in g, never ran");
  tally_of(summary, "other").points_run += {{4, 5}};
  EXPECT_TRUE(patch_gaps(summary).empty());
}

TEST(PatchCoverage, PointsToTestsIfNothingRan) {
  EXPECT_THAT(patch_gaps(summary_with_patch()).at(0).remedy, testing::HasSubstr("--tests"));
}

TEST(PatchCoverage, CountsAnInternalErrorApartUnlessItWasRaised) {
  Summary summary = summary_with_patch();
  EXPECT_THAT(patch_coverage(summary).at(0).cannot_happen, testing::ElementsAre(7));
  tally_of(summary, "one").points_run = {{7}};
  const FileCoverage file = patch_coverage(summary).at(0);
  EXPECT_EQ(std::tuple(file.changed, file.ran, file.cannot_happen.size()), std::tuple(5, 1, 0));
}

TEST(PatchCoverage, HasAGapForEachFunctionWhichItsKeyWaives) {
  Summary summary = summary_with_patch();
  tally_of(summary, "one") = {.name = "one", .sides_chosen = true};
  tally_of(summary, "one").points_run = {{2}};
  tally_of(summary, "without-a-case").sides_chosen = true;
  EXPECT_THAT(keys_of(gaps_of(summary)),
              testing::ElementsAre("never-ran/a.c/f", "never-ran/a.c/g"));
  summary.waivers = {{"never-ran/a.c/g"}, {"never-ran/a.c/h"}};
  EXPECT_THAT(keys_of(gaps_of(summary)), testing::ElementsAre("never-ran/a.c/f"));
  EXPECT_THAT(keys_of(waived_gaps_of(summary)), testing::ElementsAre("never-ran/a.c/g"));
  EXPECT_THAT(unmatched_waivers(summary), testing::ElementsAre("never-ran/a.c/h"));
}

TEST(PatchCoverage, HasAGapForAFaultOrAnIoMethodThatNeverMetThePatch) {
  Summary summary = summary_with_patch();
  summary.io_methods = {"sync", "worker"};
  summary.targets = {{.name = "one", .sides_chosen = true},
                     {.name = "elsewhere", .sides_chosen = true}};
  TargetTally& target = summary.targets[0];
  target.points_run = {{2, 3, 4, 5}};
  target.patch_runs = {.runs = 9, .faulted_runs = 1};
  for (const std::string& kind : kinds_of_reads()) target.faults_fired["sync"][kind] = 1;
  target.faults_fired["sync"].erase("eio");
  tally_of(summary, "elsewhere").faults_fired["worker"]["eio"] = 1;
  EXPECT_THAT(keys_of(gaps_of(summary)),
              testing::ElementsAre("untried/patch/eio", "untried/patch/worker"));
  target.patch_runs.faulted_runs = 0;
  EXPECT_THAT(keys_of(gaps_of(summary)), testing::Contains("untried/patch/faults"));
}

TEST(PatchCoverage, SkipsNoTargetWhoseExampleNeverRanOrThatHasLostItsStream) {
  Summary summary = summary_with_patch();
  summary.targets = {{.name = "one", .sides_chosen = true},
                     {.name = "unknown"},
                     {.name = "looping", .sides_chosen = true}};
  summary.targets[0].patch_runs.runs = 1;
  summary.targets[2].baseline_streams = true;
  leave_out_targets_beside_the_patch(summary);
  const std::vector<std::string> keys = keys_of(gaps_of(summary));
  EXPECT_THAT(keys, testing::Contains("untried/unknown/no-case-was-run"));
  EXPECT_THAT(keys, testing::Contains(testing::StartsWith("untried/looping/the-baseline-streams")));
}

TEST(PatchCoverage, GivesMostToTheTargetThatAloneRunsAPart) {
  Summary summary = summary_with_patch();
  tally_of(summary, "alone").points_run = {{2, 3}};
  tally_of(summary, "shared").points_run = {{2}};
  tally_of(summary, "none");
  EXPECT_EQ(shares_of({2, 3}, summary),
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
