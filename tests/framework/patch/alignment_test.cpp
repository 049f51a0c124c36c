#include "framework/patch/alignment.h"

#include <gmock/gmock.h>

namespace streamcheck {
namespace {

using Texts = std::vector<std::string>;
using testing::ElementsAre;

// A text with a plus is a changed line. Gives the numbers of those in the source.
std::vector<int> aligned_numbers(int first_number, const Texts& hunk, const Texts& source) {
  std::vector<PatchLine> lines;
  for (const std::string& text : hunk)
    lines.push_back({first_number++, text.substr(text[0] == '+' ? 1 : 0), text[0] == '+'});
  std::vector<int> numbers;
  for (const auto& [index, number] : aligned(lines, source)) {
    if (lines[index].is_changed) numbers.push_back(number);
  }
  return numbers;
}

TEST(Alignment, FindsAHunkThatWasAppliedAtAnOffset) {
  EXPECT_THAT(aligned_numbers(1, {"a", "+  b", "+}", "c"}, {"b", "}", "a", "\tb", "}", "c"}),
              ElementsAre(4, 5));
}

TEST(Alignment, TakesTheNearestOfEqualPlaces) {
  EXPECT_THAT(aligned_numbers(4, {"a", "+b"}, {"a", "b", "x", "a", "b", "x", "a", "b"}),
              ElementsAre(5));
}

TEST(Alignment, KeepsWhatALaterCommitHasLeftOfAHunk) {
  EXPECT_THAT(aligned_numbers(1, {"a", "+b", "+gone", "+c", "d"}, {"a", "b", "x", "y", "c", "d"}),
              ElementsAre(2, 5));
}

TEST(Alignment, DoesNotTakeTheSameLineFarAwayForAnAddedOne) {
  Texts source(200, "other");
  source[0] = "a";
  source[1] = "b";
  source[150] = "added";
  EXPECT_THAT(aligned_numbers(1, {"a", "b", "+added"}, source), ElementsAre());
}

}  // namespace
}  // namespace streamcheck
