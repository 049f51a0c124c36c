#include "framework/engine/search/patch_guide.h"

#include <gmock/gmock.h>

namespace streamcheck {
namespace {

// A caller's block 1 leads to the function's entry 10. From there 11 leads to the changed line 12,
// and 20 to the changed line 21.
class Guide : public testing::Test {
 protected:
  void run(const Target& target, Number blocks, const CodePoints& points,
           const std::string& io_method = "sync", double seconds = 0.01) {
    Execution execution{{.target = target.name, .io_method = io_method}};
    execution.tested.fixture["blocks"] = blocks;
    execution.streamified.clean.points_run.at_all = points;
    if (points.contains(12) || points.contains(21))
      execution.streamified.clean.reads_before_changed_lines = {0};
    guide.take(target, {execution.tested}, {.execution = execution, .seconds = seconds});
  }

  std::vector<Number> kept_by(const Target& target) {
    std::vector<Number> blocks;
    for (const Case& kept : guide.kept_cases(target))
      blocks.push_back(kept.fixture.number("blocks"));
    return blocks;
  }

  Patch patch{.files = {{"a.c", {{12, "", true, {12}}, {21, "", true, {21}}}}},
              .points = {1, 10, 11, 12, 20, 21, 30},
              .points_of_lines = {12, 21},
              .points_around = {1},
              .predecessors = {{10, {1}}, {11, {10}}, {12, {11}}, {20, {10}}, {21, {20}}}};
  PatchGuide guide{patch};
  Target near{"near"};
  Target far{"far"};
  Target elsewhere{"elsewhere"};
  Targets targets{&near, &far, &elsewhere};
};

TEST_F(Guide, GivesEveryTargetTimeUntilOneHasRunAChangedLine) {
  run(near, 1, {1, 10, 11});
  run(far, 1, {1});
  std::vector<double> shares = guide.shares_of_time(targets);
  EXPECT_GT(shares[0], shares[1]);
  EXPECT_GT(shares[2], 0);

  run(near, 2, {1, 10, 11, 12});
  shares = guide.shares_of_time(targets);
  EXPECT_GT(shares[0], 0.8);
  EXPECT_GT(shares[1], 0);
  EXPECT_EQ(shares[2], 0);
}

TEST_F(Guide, GoesByTheNearestBlockAndNotByHowManyATargetHasRun) {
  run(near, 1, {10, 11});
  run(far, 1, {1, 10, 30});
  const std::vector<double> shares = guide.shares_of_time(targets);
  EXPECT_GT(shares[0], shares[1]);
}

TEST_F(Guide, GivesABroadTargetAFewCasesOfAPatchToTheServer) {
  patch.files.front().path = "src/backend/a.c";
  elsewhere.share_of_time = 4;
  PatchGuide of_the_server(patch);
  of_the_server.take_example(near, {.example_points = {12, 21}});
  EXPECT_GT(of_the_server.shares_of_time(targets)[2], 0);
  for (int count = 0; count < 10; ++count)
    of_the_server.take(elsewhere, {{.target = elsewhere.name}}, {.execution = Execution{}});
  EXPECT_EQ(of_the_server.shares_of_time(targets)[2], 0);
}

TEST_F(Guide, PutsTheOneTargetThatEntersAChangedFunctionBeforeABroadOne) {
  far.share_of_time = 4;
  run(near, 1, {1, 10});
  run(far, 1, {1});
  const std::vector<double> shares = guide.shares_of_time(targets);
  EXPECT_GT(shares[0], shares[1]);
}

TEST_F(Guide, LeavesSomeTimeForEveryTargetThatRunsAChangedLine) {
  run(near, 1, {1, 10, 11, 12, 20, 21, 30});
  run(far, 1, {12});
  EXPECT_GT(guide.shares_of_time(targets)[1], 0.09);
}

TEST_F(Guide, KeepsAQuickerWayToALineOnlyWhileAllAreSlow) {
  run(near, 1000, {12}, "sync", 1);
  ASSERT_TRUE(guide.parent_to_trim(near));
  run(near, 900, {12}, "sync", 0.9);
  run(near, 100, {12}, "sync", 0.1);
  run(near, 10, {12}, "sync", 0.01);
  EXPECT_THAT(kept_by(near), testing::ElementsAre(1000, 100));
  EXPECT_FALSE(guide.parent_to_trim(near));
  EXPECT_EQ(guide.next_parent(near)->tested.fixture.number("blocks"), 100);
}

TEST_F(Guide, GoesOnLookingIfItsOnlyWayToALineWasChance) {
  run(far, 1, {1, 10});
  run(near, 1, {12, 21});
  EXPECT_LT(guide.shares_of_time(targets)[1], 0.3);
  for (int count = 0; count < 30; ++count) run(near, 2, {});
  const std::vector<double> shares = guide.shares_of_time(targets);
  EXPECT_GT(shares[1], shares[0]);
}

TEST_F(Guide, PutsTheTargetThatIsMadeForTheChangedFolderFirst) {
  patch.files.front().path = "src/backend/storage/aio/aio.c";
  far.own_folders = {"src/backend/storage/"};
  for (const Target* target : {&near, &far}) guide.take_example(*target, {.example_points = {1}});
  const std::vector<double> shares = guide.shares_of_time(targets);
  EXPECT_GT(shares[1], 3 * shares[0]);
  EXPECT_TRUE(guide.may_soon_reach_the_patch());
}

TEST_F(Guide, TurnsAwayFromAParentWhoseChildrenMiss) {
  run(near, 1, {12});
  run(near, 2, {12}, "worker");
  const auto unlucky = guide.next_parent(near);
  for (int count = 0; count < 10; ++count) {
    const Execution child{{.target = near.name}};
    guide.take(near, {.tested = child.tested, .varied_from = &unlucky->tested},
               {.execution = child});
  }
  for (int count = 0; count < 20; ++count) EXPECT_NE(guide.next_parent(near), unlucky);
}

TEST_F(Guide, KeepsACaseWithoutTheCancelThatWouldEndEachOfItsVariations) {
  Execution execution{{.target = near.name, .events = {{"cancel"}, {"evict"}}}};
  execution.streamified.clean.points_run.at_all = {12};
  execution.streamified.clean.reads_before_changed_lines = {0};
  near.relations = {"t"};
  guide.take(near, {execution.tested}, {.execution = execution});
  EXPECT_TRUE(guide.kept_cases(near).at(0).events == Entries{{"evict"}});
}

TEST_F(Guide, SkipsNoTargetIfAChangeCannotBePlaced) {
  patch.may_be_anywhere = true;
  run(near, 1, {1, 10, 11, 12});
  EXPECT_GT(guide.shares_of_time(targets)[2], 0);
}

TEST_F(Guide, KeepsACaseForANewBranchOrForALineWithANewTrait) {
  run(near, 1, {10, 11, 12});
  run(near, 2, {10, 11, 12});
  run(near, 3, {10, 11, 12, 30});
  run(near, 4, {10, 11, 12}, "worker");
  run(near, 5, {10, 11}, "io_uring");
  EXPECT_THAT(kept_by(near), testing::ElementsAre(1, 3, 4));
}

TEST_F(Guide, FirstVariesTheCaseThatCameNearestToALineThatHasNotRun) {
  run(near, 1, {10, 11, 12, 30});
  run(near, 2, {10, 11, 12, 20});
  EXPECT_EQ(guide.next_parent(near)->tested.fixture.number("blocks"), 2);
}

}  // namespace
}  // namespace streamcheck
