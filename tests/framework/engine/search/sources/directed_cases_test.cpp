#include "framework/engine/search/sources/directed_cases.h"

#include <gmock/gmock.h>

#include "framework/engine/generate/single_values.h"
#include "framework/schema/schema.h"
#include "tests/support/generated.h"

namespace streamcheck {
namespace {

// The example of `near` has run the one changed line.
class Directed : public testing::Test {
 protected:
  Directed() { guide.take_example(near, {.example_points = {1}}); }

  // Of each turn, until there is none. The time is up from the start.
  std::vector<SourcedCase> first_cases(const std::vector<SourcedCase>& corpus = {}) {
    DirectedCases source({&near, &other}, false, guide,
                         {.time = {Seconds{0}}, .io_methods = {"sync"}}, corpus);
    std::vector<SourcedCase> cases;
    while (const std::unique_ptr<Batch> batch = source.next_batch(0))
      cases.push_back(batch->next_case({}).value());
    return cases;
  }

  Patch patch{.points = {1}, .points_of_lines = {1}};
  PatchGuide guide{patch};
  const Target& near = target_named("prewarm");
  const Target& other = target_named("analyze");
};

TEST_F(Directed, CasesBeginWithAnExampleThatCrashedBeforeAnyWatchedCode) {
  guide.take_example(other, {.example_is_lost = true});
  const Case first = first_cases().at(0).tested;
  EXPECT_EQ(first.target, other.name);
  EXPECT_EQ(first.fixture, example_of(other, 1).fixture);
}

TEST_F(Directed, CasesAreTheRareOnesWhileAChangedLineHasNotRun) {
  patch.files = {{"a.c", {{2, "", true, {2}}}}};
  PatchGuide with_a_line_left(patch);
  with_a_line_left.take_example(near, {.example_points = {1}});
  DirectedCases source({&near}, false, with_a_line_left, {.io_methods = {"sync"}}, {});
  EXPECT_EQ(source.next_batch(0)->next_case({}).value().tested.steps,
            completed_case(near, near.rare_cases.at(0)).steps);
}

TEST_F(Directed, CasesOfATargetThatRanNoLineBeginOnItsExampleUnderAnotherMethod) {
  patch.files = {{"a.c", {{2, "", true, {2}}}}};
  PatchGuide unreached(patch);
  unreached.take_example(other, {});
  DirectedCases source({&other}, false, unreached, {.io_methods = {"sync", "worker"}}, {});
  const Case first = source.next_batch(0)->next_case({}).value().tested;
  EXPECT_EQ(first.io_method, "worker");
  EXPECT_EQ(first.fixture, example_of(other, 1).fixture);
}

TEST_F(Directed, CasesGoOnWithSingleValues) {
  DirectedCases source({&near}, false, guide, {.io_methods = {"sync"}}, {});
  for (std::size_t rare = 0; rare < near.rare_cases.size(); ++rare)
    source.next_batch(0)->next_case({});
  std::vector<Values> fixtures;
  for (int turn = 0; turn < 2; ++turn)
    fixtures.push_back(source.next_batch(0)->next_case({}).value().tested.fixture);
  EXPECT_THAT(fixtures, testing::Contains(with_each_single_value(near).front().fixture));
}

TEST_F(Directed, CasesPutSingleValuesIntoOneThatRunsALineIfTheExampleDoesNot) {
  Execution execution{example_of(other, 1)};
  execution.tested.cached = {{"t"}};
  execution.streamified.clean.points_run.at_all = {1};
  execution.streamified.clean.reads_before_changed_lines = {0};
  guide.take_example(other, {});
  guide.take(other, {execution.tested}, {.execution = execution});
  DirectedCases source({&other}, false, guide, {.io_methods = {"sync"}}, {});
  for (int turn = 0; turn < 2; ++turn) source.next_batch(0)->next_case({});
  const Case single = source.next_batch(0)->next_case({}).value().tested;
  EXPECT_TRUE(single.cached == execution.tested.cached);
  EXPECT_EQ(single.fixture, with_each_single_value(other).front().fixture);
}

TEST_F(Directed, CasesEndWithTheCorpusOfTargetsThatGotNoTime) {
  guide.take_example(other, {});
  const std::vector<SourcedCase> cases =
      first_cases({{.tested = example_of(other, 1), .from_corpus = true}});
  ASSERT_EQ(cases.size(), 2);
  EXPECT_EQ(cases[0].tested.target, near.name);
  EXPECT_TRUE(cases[1].from_corpus);
}

}  // namespace
}  // namespace streamcheck
