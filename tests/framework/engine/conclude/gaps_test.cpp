#include "framework/engine/conclude/gaps.h"

#include <gmock/gmock.h>

#include "framework/evidence/runs.h"
#include "framework/report/html.h"
#include "framework/report/json.h"
#include "framework/report/junit.h"
#include "framework/report/terminal.h"

namespace streamcheck {
namespace {

class Gaps : public testing::Test {
 protected:
  Gaps() {
    for (const std::string& method : summary.io_methods) {
      for (const std::string& kind : kinds_of_reads()) target.faults_fired[method][kind] = 1;
      target.meetings[method] = 1;
    }
    target.judged["pin-limit"].held = 1;
  }

  Rows gaps() {
    Rows texts;
    for (const Gap& gap : gaps_of(summary)) texts.push_back(gap.what);
    EXPECT_EQ(conclusion_of(summary), texts.empty() ? Conclusion::pass : Conclusion::incomplete);
    return texts;
  }

  Summary summary{
      .io_methods = {"sync", "io_uring"},
      .targets = {
          {.name = "t", .cases = 9, .reached = 9, .streamed = 9, .due_properties = {"pin-limit"}}}};
  TargetTally& target = summary.targets[0];
};

TEST_F(Gaps, AreNoneWhenAllWasTried) {
  EXPECT_EQ(gaps(), Rows{});
}

TEST_F(Gaps, NameAFaultThatNeverFiredUnlessTheKernelLacksIt) {
  target.faults_fired["io_uring"].erase("eintr");
  EXPECT_EQ(gaps(), Rows{"eintr never fired under io_uring"});
  summary.faults_left_out_under_io_uring = {"eintr"};
  EXPECT_EQ(gaps(), Rows{});
  target.faults_fired["sync"].erase("eintr");
  EXPECT_EQ(gaps(), Rows{"eintr never fired under sync"});
}

TEST_F(Gaps, NameAMethodWithoutACase) {
  target.faults_fired.erase("sync");
  EXPECT_EQ(gaps(), Rows{"no case was run under sync"});
}

TEST_F(Gaps, NameAMethodUnderWhichNoBackendsMetUnlessThePathPreventsIt) {
  target.meetings.erase("sync");
  EXPECT_EQ(gaps(), Rows{"no backend met another's read under sync"});
  target.why_no_meeting = "the operation allows no other connection";
  EXPECT_EQ(gaps(), Rows{});
}

TEST_F(Gaps, NameOnlyADuePropertyThatNeverJudged) {
  target.judged["sees-growth"] = {.not_applicable = 9};
  EXPECT_EQ(gaps(), Rows{});
  target.judged["pin-limit"] = {.not_applicable = 9, .reasons = {{"rare", 1}, {"usual", 8}}};
  EXPECT_EQ(gaps(), Rows{"pin-limit was never checked: usual"});
}

TEST_F(Gaps, NameAnEventThatNeverHappened) {
  target.due_events = {"grow"};
  EXPECT_EQ(gaps(), Rows{"the event grow never happened"});
}

TEST_F(Gaps, NameOnlyADueStateThatNeverCameUp) {
  target.states = {{"left-early", 0}, {"reset-twice", 1}, {"empty-page", 0}};
  target.due_states = {"left-early", "reset-twice"};
  EXPECT_EQ(gaps(), Rows{"the state left-early never came up"});
}

TEST_F(Gaps, NameAPathWithoutAStream) {
  target.streamed = 0;
  EXPECT_EQ(gaps(), Rows{"no stream was opened for the path on either side"});
  target.reached = 0;
  EXPECT_EQ(gaps(), Rows{"no case reached the code path"});
  target.baseline_streams = true;
  EXPECT_EQ(gaps(), Rows{"the baseline streams the path, and this build does not"});
}

TEST_F(Gaps, LeaveOutASkippedTargetUnlessTheBaselineStreamsIt) {
  TargetTally& other = tally_of(summary, "other");
  EXPECT_EQ(gaps(), Rows{"no case was run"});
  other.skipped = "this server does not stream it";
  EXPECT_EQ(gaps(), Rows{});
  other.baseline_streams = true;
  EXPECT_EQ(gaps().size(), 1);
  other.is_named = true;
  EXPECT_EQ(conclusion_of(summary), Conclusion::untested);
}

TEST_F(Gaps, AskNoFaultsOfASavedCase) {
  target.faults_fired.clear();
  summary.origin = CaseOrigin::saved;
  EXPECT_EQ(gaps(), Rows{});
}

TEST_F(Gaps, GiveWayToAFindingThatIsNotShared) {
  target.cases = 0;
  summary.findings = {{"t", {.shared = true}}};
  EXPECT_EQ(conclusion_of(summary), Conclusion::untested);
  summary.findings[0].failure.shared = false;
  EXPECT_EQ(conclusion_of(summary), Conclusion::fail);
}

TEST_F(Gaps, AreInEveryReportWithTheirRemedy) {
  target.faults_fired["sync"].erase("eof");
  for (const auto report : {terminal_report, json_report, junit_report, html_report}) {
    EXPECT_THAT(report(summary),
                testing::AllOf(testing::HasSubstr("eof never fired under sync"),
                               testing::HasSubstr("Give more --time"),
                               testing::ContainsRegex("\"incomplete\"|INCOMPLETE")));
  }
}

TEST_F(Gaps, WithOneCauseTakeThreeLinesOfTheTerminal) {
  target.faults_fired = {{"sync", {}}, {"io_uring", {}}};
  summary.targets.resize(30, TargetTally(target));
  const std::string text = terminal_report(summary);
  const std::string from_gaps = text.substr(text.find("GAP a kind of fault never fired (360)"));
  EXPECT_EQ(std::ranges::count(from_gaps.substr(0, from_gaps.find("\n\n")), '\n'), 2) << text;
}

}  // namespace
}  // namespace streamcheck
