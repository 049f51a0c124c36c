#include "framework/engine/conclude/bugs.h"

#include <gmock/gmock.h>

#include "framework/engine/conclude/gaps.h"

#include "framework/report/mail.h"
#include "framework/report/terminal.h"

namespace streamcheck {
namespace {

Finding finding_of(const std::string& property, const std::set<std::string>& also_shown = {}) {
  Finding finding{.target = "t",
                  .failure = {property, "t/" + property + "/x", property + " went wrong"},
                  .smallest = {.target = "t"},
                  .file = property + ".toml"};
  finding.signatures_shown = {finding.failure.signature};
  for (const std::string& other : also_shown) finding.signatures_shown.insert("t/" + other + "/x");
  return finding;
}

Finding known_finding_of(const std::string& property) {
  Finding finding = finding_of(property);
  finding.known = {.cause = "one cause", .signatures = {"t/a/x", "t/b/x", "t/c/x"}};
  return finding;
}

Summary against(const std::string& version, const std::vector<Finding>& findings) {
  return {.server = {"18.6", "/patched", "aa"},
          .baseline = {version, "/base", "bb"},
          .findings = findings};
}

TEST(Bugs, AreOneIfEachSmallestCaseShowsTheOther) {
  const std::vector<Finding> bugs =
      bugs_of({.findings = {finding_of("read-budget", {"same-result"}),
                            finding_of("same-result", {"read-budget"})}});
  ASSERT_EQ(bugs.size(), 1);
  EXPECT_EQ(bugs[0].failure.property, "same-result");
  EXPECT_EQ(bugs[0].also.at(0).signature, "t/read-budget/x");
}

TEST(Bugs, AreTwoIfOneHasACaseOfItsOwn) {
  EXPECT_EQ(bugs_of({.findings = {finding_of("a", {"b"}), finding_of("b")}}).size(), 2);
}

TEST(Bugs, AreOneIfAnEventAndAnActorBreakTheSameExpectation) {
  Summary summary{.findings = {finding_of("expected-result"), finding_of("any-schedule")}};
  EXPECT_EQ(bugs_of(summary).size(), 2);
  summary.findings[0].smallest.events = {{"grow"}};
  EXPECT_EQ(bugs_of(summary).size(), 1);
  summary.findings[1].failure.signature = "t/any-schedule/y";
  EXPECT_EQ(bugs_of(summary).size(), 2);
}

TEST(Bugs, OfAnOlderCampaignAreOneIfTheirCasesAreEqual) {
  Summary summary{.findings = {finding_of("a"), finding_of("b")}};
  for (Finding& finding : summary.findings) finding.signatures_shown.clear();
  EXPECT_EQ(bugs_of(summary).size(), 1);
  summary.findings[1].smallest.eager = true;
  EXPECT_EQ(bugs_of(summary).size(), 2);
}

TEST(Bugs, AreOneByAKnownCauseWhichTakesInNoOther) {
  Summary summary{
      .findings = {known_finding_of("a"), known_finding_of("b"), finding_of("d", {"a"})}};
  summary.findings[0].signatures_shown.insert("t/d/x");
  EXPECT_EQ(bugs_of(summary).size(), 2);
  EXPECT_TRUE(has_failed(summary));
}

TEST(Bugs, OfAWrongResultAreWaivedByAnyOfTheirSignatures) {
  Summary summary{.findings = {finding_of("same-result", {"read-budget"}),
                               finding_of("read-budget", {"same-result"})}};
  summary.waivers = {{"t/z/x"}};
  EXPECT_TRUE(has_failed(summary));
  summary.waivers.push_back({"t/read-budget/x"});
  EXPECT_FALSE(has_failed(summary));
  EXPECT_EQ(unmatched_waivers(summary), Rows{"t/z/x"});
  summary.findings.push_back(finding_of("c"));
  EXPECT_TRUE(has_failed(summary));
}

TEST(Bugs, AreNotWaivedForALeakThatTheirCaseAlsoShows) {
  Summary summary{.findings = {finding_of("same-result", {"no-crash"}),
                               finding_of("no-crash", {"same-result"})},
                  .waivers = {{"t/no-crash/x"}}};
  EXPECT_TRUE(has_failed(summary));
  EXPECT_EQ(unwaived_signatures(summary, bugs_of(summary).at(0)), Rows{"t/same-result/x"});
}

TEST(Bugs, ThatAreKnownFailInEachCaseThatAPatchBringsThemTo) {
  Summary summary = against("18.4", {known_finding_of("a")});
  EXPECT_TRUE(has_failed(summary));
  EXPECT_FALSE(has_failed(against("17.10", summary.findings)));
  summary.findings.push_back(known_finding_of("b"));
  summary.findings.back().failure.shared = true;
  EXPECT_TRUE(has_failed(summary));
  summary.findings.front().failure.follows_look_ahead = true;
  EXPECT_FALSE(has_failed(summary));
  EXPECT_EQ(change_of(summary, bugs_of(summary).at(0)), "unchanged");
}

TEST(Bugs, AreNotFixedWhileAnotherCaseShowsThem) {
  Summary summary = against("18.4", {finding_of("a")});
  summary.findings[0].failure.fixed = true;
  EXPECT_EQ(change_of(summary, bugs_of(summary).at(0)), "fixed");
  EXPECT_FALSE(has_failed(summary));
  summary.findings.push_back(finding_of("a"));
  ASSERT_EQ(bugs_of(summary).size(), 1);
  EXPECT_TRUE(has_failed(summary));
}

TEST(Bugs, OfAnAssertionAreComparedOnlyWithABuildThatHasThem) {
  Summary summary = against("18.4", {known_finding_of("no-crash/assert-")});
  EXPECT_FALSE(has_failed(summary));
  summary.baseline.has_assertions = true;
  EXPECT_TRUE(has_failed(summary));
  summary.findings[0].failure.fixed = true;
  EXPECT_TRUE(bugs_of(summary).empty());
}

Summary long_summary() {
  Summary summary = against("18.6", {known_finding_of("a"), finding_of("new-one")});
  summary.findings[0].failure.shared = true;
  summary.notes.assign(30, "a note");
  tally_of(summary, "idle");
  tally_of(summary, "t").cases = 1;
  return summary;
}

TEST(TerminalReport, BeginsAndEndsWithWhatIsWrongAndWhatToType) {
  const std::string text = terminal_report(long_summary());
  const std::string overview =
      "Wrong: +In t, new-one went wrong.*Tested: .*I/O: .*Next: +streamcheck replay new-one.toml";
  EXPECT_THAT(text, testing::ContainsRegex(
                        "^FAIL: 1 new finding.*/patched, build aa.*/base, build bb.*" + overview +
                        ".*FAIL t: new-one.*GAP .*\nKNOWN: 1 bug[^\n]*\n\n.*a note.*" + overview));
}

TEST(MailSummary, DefinesAFunctionOnceAndAtItsEnd) {
  Summary summary = long_summary();
  summary.findings[1].recipe = {"\n    SELECT f();\n", false, {"    CREATE FUNCTION f();\n"}};
  summary.findings.push_back(summary.findings[1]);
  summary.findings.back().failure.signature += "-too";
  summary.findings.back().smallest.seed += 1;
  const std::string text = mail_summary(summary);
  EXPECT_THAT(text, testing::HasSubstr("Problem 2"));
  EXPECT_THAT(text, testing::EndsWith("need these functions:\n\n    CREATE FUNCTION f();\n"));
}

TEST(MailSummary, HasTheFindingAndNothingOfThisMachine) {
  Summary summary = long_summary();
  summary.server.commit = "0123456789";
  Finding& finding = summary.findings[1];
  finding.failure.message += ", File: \"/usr/pg/src/backend/a.c\"";
  finding.where.backtrace = {{"f", "src/backend/a.c", 7}};
  finding.recipe = {"\n    SELECT '/no/such/folder';\n"};
  const std::string text = mail_summary(summary);
  EXPECT_THAT(text,
              testing::ContainsRegex(
                  "at commit 0123456789.*Problem 1: new-one went wrong, File: \"src/backend/a.c\".*"
                  "f.. at src/backend/a.c:7.*SELECT '/no/such/folder'.*In idle, no case was run"));
  EXPECT_THAT(text, testing::Not(testing::ContainsRegex("[^\n]{73}|/patched|/base")));
}

}  // namespace
}  // namespace streamcheck
