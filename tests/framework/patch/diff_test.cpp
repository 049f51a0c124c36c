#include "framework/patch/diff.h"

#include <gmock/gmock.h>

#include "tests/support/mangle.h"
#include "tests/support/refusal.h"

namespace streamcheck {
namespace {

using testing::HasSubstr;

// As in "a.c: 2-old 2=two 3=three".
std::string changes_of(const std::vector<std::string>& diffs) {
  DiffSeries series;
  for (const std::string& diff : diffs) series.add(diff, "my.patch");
  std::string text;
  for (const PatchedFile& file : series.files()) {
    text += (text.empty() ? "" : "; ") + file.path + ":";
    for (const PatchLine& line : file.lines) {
      if (line.is_changed)
        text += " " + std::to_string(line.number) + (line.is_removed ? "-" : "=") + line.text;
    }
  }
  return text;
}

std::string refusal_of_diff(const std::string& diff) {
  return refusal_of([&] { changes_of({diff}); });
}

const std::string names_of_a = "--- a/src/a.c\n+++ b/src/a.c\n";
const std::string hunk_of_a = "@@ -1,3 +1,4 @@ f(void)\n one\n-old\n+two\n+three\n \n";
const std::string diff_of_a =
    "diff --git a/src/a.c b/src/a.c\nindex 1..2 100644\n" + names_of_a + hunk_of_a;
const std::string changes_of_a = "src/a.c: 2-old 2=two 3=three";

TEST(Diffs, GiveTheSameInEveryFormThatGitWrites) {
  const std::string mail =
      "From 12ab Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Do it\n\n- a list\n+ and more\n---\n "
      "src/a.c | 3 ++-\n\n";
  for (const std::string& diff :
       {diff_of_a, "commit 12ab\n\n    --- a/x\n    +++ b/x\n\n" + diff_of_a,
        mail + diff_of_a + "-- \n2.39.5\n", as_saved_on_windows(diff_of_a),
        "--- src/a.c\n+++ src/a.c\n" + hunk_of_a, "--- i/src/a.c\n+++ w/src/a.c\n" + hunk_of_a,
        "--- old/src/a.c\t2026-01-01\n+++ new/src/a.c\t2026-01-02\n" + hunk_of_a,
        diff_of_a.substr(0, diff_of_a.size() - 2) + "\n",
        diff_of_a + "\\ No newline at end of file\n"})
    EXPECT_EQ(changes_of({diff}), changes_of_a) << diff;
}

TEST(Diffs, AreNotTakenFromACommitMessage) {
  const std::string head = "From 12ab Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Do it\n\n";
  const std::string stat =
      "---\n src/a.c | 3 ++-\n 1 file changed, 2 insertions(+), 1 deletion(-)\n\n";
  const std::string piece = "--- a/b.c\n+++ b/b.c\n@@ -1,9 +1,9 @@\n-x\n+y\n\n";
  const std::string empty_commit = head + piece + "-- \n2.39.5\n\n";
  for (const std::string& quote : {piece, "diff --git a/b.c b/b.c\n" + piece}) {
    EXPECT_EQ(changes_of({head + quote + stat + diff_of_a}), changes_of_a);
    EXPECT_EQ(changes_of({empty_commit + head + quote + diff_of_a + empty_commit}), changes_of_a);
  }
  EXPECT_EQ(changes_of({head + "diff --git a/b.c b/b.c\nindex 1..2\n" + piece + stat + diff_of_a}),
            changes_of_a);
  EXPECT_TRUE(DiffSeries().add(empty_commit, "my.patch"));
}

TEST(Diffs, KeepADeletion) {
  EXPECT_EQ(
      changes_of({names_of_a + "@@ -4 +3,0 @@\n-four\n", names_of_a + "@@ -0,0 +1 @@\n+top\n"}),
      "src/a.c: 1=top 5-four");
}

TEST(Diffs, TakeALineThatLooksLikeAHeaderForText) {
  EXPECT_EQ(changes_of({names_of_a + "@@ -1 +1 @@\n--- x\n+++ y\n@@ -5,0 +6 @@\n+six\n"}),
            "src/a.c: 1--- x 1=++ y 6=six");
}

TEST(Diffs, ReadQuotedNames) {
  EXPECT_EQ(changes_of({"--- /dev/null\n+++ \"b/\\303\\244 \\\"x.c\"\n@@ -0,0 +1 @@\n+one\n"}),
            "\xC3\xA4 \"x.c: 1=one");
}

TEST(Diffs, OfASeriesMoveAndRemoveTheLinesOfEarlierOnes) {
  const std::string second = names_of_a + "@@ -1,2 +1,3 @@\n+top\n+more\n one\n-two\n";
  const std::string expected = "src/a.c: 1=top 2=more 4-old 4=three";
  EXPECT_EQ(changes_of({diff_of_a, second}), expected);
  EXPECT_EQ(changes_of({diff_of_a + second}), expected);
}

TEST(Diffs, OfASeriesFollowAFileThatIsRenamedOrRemoved) {
  EXPECT_EQ(
      changes_of(
          {diff_of_a, "diff --git a/src/a.c b/src/b.c\nrename from src/a.c\nrename to src/b.c\n"}),
      "src/b.c: 2-old 2=two 3=three");
  EXPECT_EQ(changes_of({diff_of_a,
                        "--- a/src/a.c\n+++ /dev/null\n@@ -1,4 +0,0 @@\n-one\n-two\n-three\n-\n"}),
            "");
}

TEST(Diffs, AreRefusedWithTheCause) {
  EXPECT_FALSE(DiffSeries().add("some words\n", "my.patch"));
  EXPECT_THAT(refusal_of_diff(diff_of_a + diff_of_a), HasSubstr("my.patch:17: this does not fit"));
  EXPECT_THAT(refusal_of_diff(names_of_a + "@@ -1,3 +1,3 @@\n one\n"), HasSubstr("in the middle"));
  EXPECT_THAT(refusal_of_diff(names_of_a + "@@ -1,2 +1,2 @@\n one\nwrapped\n two\n"),
              HasSubstr("my.patch:5: the hunk's lines do not add up"));
  EXPECT_THAT(refusal_of_diff(names_of_a + "@@ -1 +1 @@\n-old\n+one\n+two\n"),
              HasSubstr("my.patch:6: the hunk's lines do not add up"));
  EXPECT_THAT(refusal_of_diff(names_of_a + "@@@ -1 -1 +1 @@@\n"), HasSubstr("a merge"));
  EXPECT_THAT(refusal_of_diff("\x1B[1mdiff --git a/a b/a"), HasSubstr("colour"));
  EXPECT_THAT(refusal_of_diff("\xFF\xFE-"), HasSubstr("UTF-16"));
}

TEST(Diffs, ThatAreMangledAreRefusedOrGiveLinesInOrder) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    DiffSeries series;
    const std::string diff = mangled(diff_of_a + "@@ -9 +10,2 @@\n nine\n+ten\n", seed);
    if (refusal_of([&] { series.add(diff, "my.patch"); }) != "accepted") continue;
    for (const PatchedFile& file : series.files())
      EXPECT_TRUE(std::ranges::is_sorted(file.lines, {}, &PatchLine::number)) << diff;
  }
}

}  // namespace
}  // namespace streamcheck
