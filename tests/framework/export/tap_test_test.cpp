#include "framework/export/tap_test.h"

#include <gmock/gmock.h>

#include "framework/export/demonstration.h"
#include "framework/export/test_trial.h"
#include "framework/system/files.h"
#include "framework/system/process.h"
#include "tests/support/outcomes.h"
#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"

namespace streamcheck {
namespace {

TEST(PerlText, StaysText) {
  const TemporaryFolder folder;
  for (const std::string text : {"it's", "}'; die; '{", "a\\'b\\", "$x @y ${\\ die} 'z'",
                                 "{'a'}\r\n=cut\n__END__\n", "\xC3\xA9'"}) {
    const Finished ran =
        run_to_end({{"perl", folder.write("text.pl", "print '<', " + perl_text(text) + ", '>';")}});
    EXPECT_EQ(ran.output, "<" + text + ">");
  }
}

std::string demonstrated(const Execution& execution) {
  const auto [steps, due] = demonstration_of(execution, {}, injection_for(execution, true));
  std::string text;
  for (const StockStatement& step : steps)
    text += std::to_string(static_cast<int>(step.session)) + ":" + step.sql + "; ";
  return text + due.words;
}

Execution with_named_step() {
  Execution execution = plain_execution();
  execution.script.steps[0].sql = "TABLE t";
  return execution;
}

TEST(Demonstration, CutsEveryReadWhereThatComesToTheSame) {
  Execution execution = with_named_step();
  streamcheck::Run& run = add_fault(execution, execution.streamified, "short-read", 3);
  run.reads[0].end_block = 8;
  run.reads[0].delivered_end_block = 4;
  run.steps[0].rows = {"1"};
  EXPECT_EQ(demonstrated(execution),
            "0:SELECT inj_io_short_read_attach(8192); 0:TABLE t; 2 row(s): 1 2");
  // The server's own short read leaves zeroes where ours left an invalid page.
  fail_with(run, "XX001", "invalid page");
  EXPECT_THAT(demonstrated(execution), testing::EndsWith("2 row(s): 1 2"));
  run.reads.push_back(disk_read(4, 8));
  EXPECT_FALSE(injection_for(execution, true));
}

TEST(Demonstration, AimsAFailedReadAtItsRelation) {
  Execution execution = with_named_step();
  execution.streamified.clean.trace = {hand_over(0)};
  streamcheck::Run& run = add_fault(execution, execution.streamified, "eio", 0);
  EXPECT_THAT(
      demonstrated(execution),
      testing::EndsWith("'EIO'),\n  relfilenode => pg_relation_filenode(to_regclass('t'))); "
                        "0:TABLE t; an error that the read failed"));
  // Its maps are read beforehand, but an earlier block of its own would get the fault.
  run.reads.insert(run.reads.begin(), disk_read(5, 6));
  EXPECT_FALSE(injection_for(execution, true));
  run.reads.front().fork = faults::Fork::vm;
  EXPECT_TRUE(injection_for(execution, true));
}

TEST(Demonstration, WarmsAllElseWhereItCannotAim) {
  Execution execution = with_named_step();
  add_fault(execution, execution.streamified, "eio", 0);
  EXPECT_THAT(sql_to_attach(injection_for(execution, false).value()),
              testing::ElementsAre(testing::ContainsRegex("pg_prewarm.*WHERE NOT pg_is_other_temp"),
                                   "SELECT inj_io_short_read_attach(-errno_from_string('EIO'))"));
  execution.tested.settings["shared_buffers"] = Number{128};
  EXPECT_FALSE(injection_for(execution, false));
  EXPECT_EQ(injectable_variants_of(execution, false).at(0).settings.number("shared_buffers"), 4096);
}

TEST(Demonstration, CancelsWhileTheNextBlockIsHeldBack) {
  Execution execution = with_named_step();
  execution.streamified.clean.trace = {hand_over(0), hand_over(1), hand_over(2)};
  execution.streamified.clean.reads = {disk_read(0, 1), disk_read(2, 3)};
  execution.tested.faults = {{"cancel"}};
  streamcheck::Run& run = execution.streamified.faulted.emplace(execution.streamified.clean);
  run.failed_calls = {{0, faults::Kind::cancel}};
  run.trace.insert(run.trace.begin() + 1, mark_of(Mark::fault));
  EXPECT_THAT(demonstrated(execution),
              testing::EndsWith("blockno => 2); 0:TABLE t; the signal ends the statement"));
  EXPECT_FALSE(injection_for(execution, false));
}

TEST(TestTrial, TellsAFailureFromATestThatDidNotRun) {
  EXPECT_EQ(trial_from({0, "ok 1 - no error\n1..1"}).result, TestTrial::passes);
  EXPECT_EQ(trial_from({1, "# noise\nnot ok 1 - no error\n1..1"}).result, TestTrial::fails);
  EXPECT_EQ(trial_from({0, "1..0 # SKIP test_aio is not installed"}).reason,
            "test_aio is not installed");
  EXPECT_EQ(trial_from({2, "Can't locate IPC/Run.pm in @INC"}).reason, "Perl lacks IPC/Run.pm");
  EXPECT_EQ(trial_from({255, "# die: CREATE TABLE: ERROR"}).result, TestTrial::cannot_run);
}

TEST(Demonstration, FollowsTheTurnBetweenStepsOnly) {
  Execution execution = with_named_step();
  add_actor(execution, execution.streamified, "vacuum", Role::tidies);
  execution.script.actors[0].steps[0].sql = "VACUUM";
  execution.tested.schedule = {{"step",
                                {{"actor", Number{0}},
                                 {"step", Number{1}},
                                 {"to", Number{1}},
                                 {"stays", false},
                                 {"then", "go-on"}}}};
  streamcheck::Run& run = *execution.streamified.faulted;
  run.steps[0].rows = {};
  run.trace = {turn(0, 1, TurnCause::step_gate), turn(1, 0, TurnCause::finish)};
  EXPECT_EQ(demonstrated(execution), "1:VACUUM; 0:TABLE t; 2 row(s): 1 2");
  run.trace[0] = turn(0, 1, TurnCause::read_gate);
  EXPECT_THAT(refusal_of([&] { demonstrated(execution); }),
              testing::HasSubstr("in the middle of a statement"));
}

}  // namespace
}  // namespace streamcheck
