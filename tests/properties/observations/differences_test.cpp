#include "framework/engine/judge/judge.h"
#include "properties/all.h"
#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct Controls : PropertyTest {
  Controls() : PropertyTest("same-result") {}

  template <typename Change>
  void add_control(ControlKind kind, Change change) {
    ControlRun control{kind, legacy};
    change(control.run);
    execution.controls.push_back(std::make_shared<ControlRun>(control));
  }

  [[nodiscard]] Judgement judgement() const { return Judge{all_properties()}.of_case(execution); }
};

Rows page_with(const std::string& third_word, const std::string& fourth_word) {
  std::string words = "0 0 " + third_word + " " + fourth_word + " ";
  for (std::size_t word = 4; word < page_words; ++word) words += "0 ";
  return {"block 7 of t (main)\t" + words};
}

TEST_F(Controls, LeaveOutOnlyTheColumnThatMoves) {
  legacy.steps[0].rows = {"1|noon", "2|noon"};
  streamified.steps[0].rows = {"1|night", "2|night"};
  EXPECT_EQ(verdict(), "violated: scan");
  add_control(ControlKind::again, [](auto& run) { run.steps[0].rows = {"1|dawn", "2|dawn"}; });
  EXPECT_EQ(verdict(), "held");
  EXPECT_EQ(judgement().verdicts.at("same-result").noise, std::set<std::string>{"scan"});
  streamified.steps[0].rows[1] = "3|night";
  EXPECT_THAT(judgement().failures.at(0).message, testing::HasSubstr("row 2 is `3|night`"));
}

TEST_F(Controls, LeaveOutOnlyTheWordsOfAPageThatMove) {
  legacy.pages_after = page_with("a", "1");
  streamified.pages_after = page_with("b", "1");
  add_control(ControlKind::again, [](auto& run) { run.pages_after = page_with("c", "1"); });
  EXPECT_EQ(verdict(), "held");
  streamified.pages_after = page_with("b", "2");
  EXPECT_THAT(judgement().failures.at(0).message,
              testing::EndsWith("block 7 of t (main) has the word 2 instead of 1 at byte 12"));
}

TEST_F(Controls, ThatChangeTheCacheOrTheLookAheadExcuseNoRow) {
  streamified.steps[0].rows = {"1"};
  for (const ControlKind kind :
       {ControlKind::other_cache, ControlKind::eager, ControlKind::streamified_again})
    add_control(kind, [](auto& run) { run.steps[0].rows = {"1"}; });
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(Controls, TellALeakFromWhatABackendSetsUpOnce) {
  legacy.aftermath = {"memory\tbytes\t0"};
  streamified.aftermath = {"memory\tbytes\t64"};
  add_control(ControlKind::streamified_again,
              [](auto& run) { run.aftermath = {"memory\tbytes\t64"}; });
  EXPECT_EQ(verdict_of("same-side-effects", execution), "violated: leftover-memory");
  execution.controls.clear();
  add_control(ControlKind::streamified_again, [](auto& /*run*/) {});
  EXPECT_EQ(verdict_of("same-side-effects", execution), "held");
}

TEST_F(Controls, LeaveOutOnlyTheNumbersOfAMessageThatMove) {
  legacy.steps[0].notices = {"INFO: 5 rows in 3 ms"};
  streamified.steps[0].notices = {"INFO: 5 rows in 4 ms"};
  add_control(ControlKind::again,
              [](auto& run) { run.steps[0].notices = {"INFO: 5 rows in 2 ms"}; });
  EXPECT_EQ(verdict_of("same-side-effects", execution), "held");
  streamified.steps[0].notices = {"INFO: 6 rows in 4 ms"};
  EXPECT_EQ(verdict_of("same-side-effects", execution), "violated: messages");
}

TEST_F(Controls, AreNotNeededForSeveralDifferencesToBeOneFailure) {
  streamified.steps[0] = {.rows = {"1"}, .notices = {"NOTICE: gone"}};
  streamified.pages_after = page_with("a", "1");
  EXPECT_EQ(judgement().failures.size(), 1);
  EXPECT_EQ(judgement().echoes, (std::set<std::string>{"target/same-result/pages",
                                                       "target/same-side-effects/messages"}));
}

}  // namespace
}  // namespace streamcheck
