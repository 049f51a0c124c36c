#include "tests/support/property_test.h"

namespace streamcheck {
namespace {

struct ErrorsSurface : PropertyTest {
  ErrorsSurface() : PropertyTest("errors-surface") {}

  // As a correct server answers it.
  streamcheck::Run& fail_a_read(Outcome& side, const std::string& kind, bool mid_block = false) {
    streamcheck::Run& run = add_fault(execution, side, kind, 3, mid_block);
    run.steps[0].rows = {"1"};
    run.observations.clear();
    fail_with(run,
              kind == "eio"     ? "58030"
              : kind == "eintr" ? "XX000"
                                : "XX001",
              "could not read blocks 3..3 in file \"base/5/" + std::to_string(file_of_t) + "\"");
    side.retry = side.clean;
    return run;
  }

  streamcheck::Run& fail_on_both_sides(const std::string& kind = "eio") {
    fail_a_read(execution.legacy, kind);
    return fail_a_read(execution.streamified, kind);
  }
};

TEST_F(ErrorsSurface, HoldsForAnErrorThatNamesTheFileAndARightRetry) {
  for (const char* kind : {"eio", "eintr", "eof", "corrupt"}) {
    execution = plain_execution();
    fail_on_both_sides(kind);
    EXPECT_EQ(verdict(), "held") << kind;
  }
}

TEST_F(ErrorsSurface, HoldsForAReadThatIsRetriedAndSucceeds) {
  auto& faulted = add_fault(execution, execution.streamified, "eintr", 3);
  faulted.reads.push_back(disk_read(3, 4));
  faulted.trace = {ask(3), with(hand_over(3), [](auto& record) { record.reads_before = 2; })};
  EXPECT_EQ(verdict(), "held");
}

TEST_F(ErrorsSurface, FailsIfAnUnreadBlockReachesTheConsumer) {
  auto& faulted = add_fault(execution, execution.streamified, "eio", 3);
  faulted.trace = {with(hand_over(2), [](auto& record) { record.reads_before = 1; })};
  EXPECT_EQ(verdict(), "held");
  faulted.trace[0].block = 3;
  EXPECT_EQ(verdict(), "violated: unread-block-used");
  faulted.reads.back().outside_shared_buffers = true;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(ErrorsSurface, HoldsIfAWriterMayHaveInitialisedTheUnreadBlock) {
  auto& faulted = add_fault(execution, execution.streamified, "eio", 3);
  execution.tested.events = {{"grow"}};
  faulted.trace = {event_at(0), hand_over(3)};
  faulted.trace[1].reads_before = 1;
  EXPECT_EQ(verdict(), "violated: unread-block-used");
  faulted.trace[0].reads_before = 1;
  EXPECT_THAT(verdict(), testing::StartsWith("held"));
  execution.tested.events = {{"stall"}};
  EXPECT_EQ(verdict(), "violated: unread-block-used");
}

TEST_F(ErrorsSurface, FailsOnAPartialResultWithoutAnError) {
  add_fault(execution, execution.streamified, "eio", 3).steps[0].rows = {"1"};
  EXPECT_EQ(verdict(), "violated: silent-scan");
}

TEST_F(ErrorsSurface, FailsOnAnotherCodeOrAnotherFile) {
  auto& faulted = fail_on_both_sides();
  fail_with(faulted, "XX000", faulted.error->message);
  EXPECT_EQ(verdict(), "violated: wrong-error-could-not-read-blocks-in-file");
  fail_with(faulted, "58030", "could not read blocks 3..3 in file \"base/5/1259\"");
  EXPECT_EQ(verdict(), "violated: wrong-error-could-not-read-blocks-in-file");
}

TEST_F(ErrorsSurface, WantsTheRowsBeforeTheErrorToBeAPrefix) {
  auto& faulted = fail_on_both_sides();
  faulted.steps[0].rows = {};
  EXPECT_EQ(verdict(), "held");
  faulted.steps[0].rows = {"2"};
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(ErrorsSurface, WantsUnorderedRowsBeforeTheErrorToBeASubset) {
  script.steps[0].compare = Compare::unordered;
  auto& faulted = fail_on_both_sides();
  faulted.steps[0].rows = {"2"};
  EXPECT_EQ(verdict(), "held");
  faulted.steps[0].rows = {"2", "2"};
  EXPECT_EQ(verdict(), "violated: scan");
}

TEST_F(ErrorsSurface, FailsOnWhatTheErrorLeavesBehind) {
  script.observations_after_error = {check("half-made", "")};
  fail_on_both_sides().observations = {{{"copy"}}};
  EXPECT_EQ(verdict(), "violated: after-error-half-made");
}

TEST_F(ErrorsSurface, FailsOnAWrongRetry) {
  fail_on_both_sides();
  execution.streamified.retry->steps[0].rows = {"1"};
  EXPECT_EQ(verdict(), "violated: retry-scan");
}

TEST_F(ErrorsSurface, JudgesEachFurtherFailureAsItDoesTheFirst) {
  const streamcheck::Run first = fail_on_both_sides();
  std::vector<streamcheck::Run>& further = execution.streamified.further_failures = {first, first};
  EXPECT_EQ(verdict(), "held");
  further[1].steps[0].rows = {"2"};
  EXPECT_EQ(verdict(), "violated: retry-scan");
  further[1] = first;
  fail_with(further[0], "XX000", "multiple failures");
  EXPECT_EQ(verdict(), "violated: retry-wrong-error-multiple-failures");
}

TEST_F(ErrorsSurface, FailsIfALaterTryTakesAnUnreadBlock) {
  const auto reads = fail_on_both_sides().reads;
  execution.streamified.retry->reads = reads;
  execution.streamified.retry->trace = {
      with(hand_over(3), [](auto& record) { record.reads_before = 9; })};
  EXPECT_EQ(verdict(), "violated: retry-unread-block-used");
}

TEST_F(ErrorsSurface, FailsOnARetryThatMissesTheExpectationUnlessAnEventRaced) {
  script.observations = {check("dead-row", "")};
  legacy.observations = streamified.observations = {{}};
  auto& faulted = fail_on_both_sides();
  execution.streamified.retry->observations = {{{"(0,1)"}}};
  EXPECT_EQ(verdict(), "violated: retry-dead-row");
  faulted.raced = true;
  EXPECT_EQ(verdict(), "held");
}

TEST_F(ErrorsSurface, TakesAnyErrorOnlyAfterACancel) {
  auto& faulted = fail_on_both_sides();
  fail_with(faulted, "57014", "canceled");
  faulted.trace = {event_at(1)};
  execution.tested.events = {{"evict"}};
  EXPECT_EQ(verdict(), "violated: wrong-error-canceled");
  execution.tested.events = {{"cancel"}};
  EXPECT_EQ(verdict(), "held");
}

TEST_F(ErrorsSurface, ExcusesAnErrorThatOnlyLookAheadMeetsButStillJudgesIt) {
  auto& faulted = fail_a_read(execution.streamified, "eio");
  EXPECT_THAT(verdict(), is_excused("never read without it"));
  faulted.steps[0].rows = {"7"};
  EXPECT_THAT(verdict(), testing::StartsWith("violated: scan"));
}

TEST_F(ErrorsSurface, ExcusesACorruptPageOnlyInAMap) {
  auto& faulted = add_fault(execution, execution.streamified, "corrupt", 0);
  faulted.steps[0].rows = {"1"};
  EXPECT_EQ(verdict(), "violated: silent-scan");
  faulted.reads[0].fork = faults::Fork::vm;
  EXPECT_THAT(verdict(), is_excused("a damaged page"));
}

TEST_F(ErrorsSurface, ExcusesNoOtherFaultInAMap) {
  auto& faulted = add_fault(execution, execution.streamified, "eio", 0);
  faulted.steps[0].rows = {"1"};
  faulted.reads[0].fork = faults::Fork::vm;
  EXPECT_EQ(verdict(), "violated: silent-scan");
}

TEST_F(ErrorsSurface, FailsOnAFaultThatOnlyABaselineSurvives) {
  fail_a_read(execution.streamified, "eintr");
  add_fault(execution, execution.legacy, "eintr", 3);
  EXPECT_THAT(verdict(), is_excused("never read without it"));
  execution.sides.legacy_by = LegacyBy::baseline;
  EXPECT_EQ(verdict(), "violated: only-baseline-survives-eintr");
}

TEST_F(ErrorsSurface, WantsTheBaselineToHaveLostAWholeReadToo) {
  execution.sides.legacy_by = LegacyBy::baseline;
  fail_a_read(execution.streamified, "short-read", true);
  auto& survivor = add_fault(execution, execution.legacy, "short-read", 3, true);
  EXPECT_EQ(verdict(), "violated: only-baseline-survives-mid-block-short-read");
  survivor.reads[0].first_block = 2;
  EXPECT_THAT(verdict(), is_excused("never read without it"));
}

TEST_F(ErrorsSurface, WantsTheBaselineToHaveNeededTheReadThatFailed) {
  execution.sides.legacy_by = LegacyBy::baseline;
  fail_a_read(execution.streamified, "eintr");
  auto& survivor = add_fault(execution, execution.legacy, "eintr", 3);
  survivor.trace = {ask(3), hand_over(3)};
  EXPECT_EQ(verdict(), "violated: only-baseline-survives-eintr");
  survivor.trace = {ask(3), ask(3), hand_over(3)};
  EXPECT_THAT(verdict(), is_excused("never read without it"));
}

TEST_F(ErrorsSurface, DoesNotApplyWithoutAFailedRead) {
  EXPECT_THAT(verdict(), is_not_applicable("no read failed"));
  add_fault(execution, execution.streamified, "short-read", 3);
  EXPECT_THAT(verdict(), is_not_applicable("no read failed"));
}

TEST_F(ErrorsSurface, DoesNotApplyIfTheCleanRunIsAlreadyWrong) {
  add_fault(execution, execution.streamified, "eio", 3).steps[0].rows = {"1"};
  script.steps[0].expected = Rows{"1", "2"};
  EXPECT_EQ(verdict(), "violated: silent-scan");
  script.steps[0].expected = Rows{"1", "2", "3"};
  EXPECT_THAT(verdict(), is_not_applicable("already misses"));
}

TEST_F(ErrorsSurface, StillJudgesTheRetryAfterAFailedCheck) {
  script.observations_after_error = {check("half-made", "")};
  fail_on_both_sides().observations = {{{"copy"}}};
  execution.streamified.retry->steps[0].rows = {"1"};
  EXPECT_EQ(verdict(), "violated: after-error-half-made retry-scan");
}

TEST_F(ErrorsSurface, BlamesLookAheadOnlyForABlockThatLegacyNeverReads) {
  fail_a_read(execution.streamified, "eio");
  legacy.reads = {disk_read(2, 3)};
  EXPECT_THAT(verdict(), is_excused("never read without it"));
  legacy.reads = {disk_read(3, 4)};
  EXPECT_EQ(verdict(), "held");
}

TEST(ErrorsSurfaceUnderZeroDamagedPages, AllowsOtherRowsButNotTheError) {
  Execution execution = plain_execution();
  streamcheck::Run& run = add_fault(execution, execution.streamified, "corrupt", 3);
  run.steps[0].rows.pop_back();
  EXPECT_EQ(verdict_of("errors-surface", execution), "violated: silent-scan");
  run.went_on_after_damage = true;
  EXPECT_THAT(verdict_of("errors-surface", execution), is_excused("a damaged page"));
  fail_with(run, "XX001", "invalid page in block 3 of relation base/5/16384");
  EXPECT_EQ(verdict_of("errors-surface", execution), "violated: damage-not-tolerated");
  run.reads.back().fork = faults::Fork::fsm;
  run.reads.back().fired_kinds = bit_of(faults::Kind::corrupt);
  EXPECT_THAT(verdict_of("errors-surface", execution), is_excused("a damaged page"));
  execution.tested.settings["zero_damaged_pages"] = "on";
  EXPECT_EQ(verdict_of("errors-surface", execution), "violated: damage-not-tolerated");
}

TEST_F(ErrorsSurface, WantsTheRowsOfAPageWhoseChecksumIsIgnored) {
  execution.tested.settings = {{"ignore_checksum_failure", "on"}, {"zero_damaged_pages", "on"}};
  auto& run = add_fault(execution, execution.streamified, "corrupt", 3);
  run.went_on_after_damage = true;
  EXPECT_EQ(verdict(), "held");
  run.steps[0].rows.pop_back();
  EXPECT_EQ(verdict(), "violated: ignored-checksum-scan");
}

TEST_F(ErrorsSurface, WantsAWarningForADamagedPageThatIsUsed) {
  auto& run = add_fault(execution, execution.streamified, "corrupt", 3);
  run.went_on_after_damage = true;
  run.trace = {with(hand_over(3), [](auto& record) { record.reads_before = 1; })};
  EXPECT_EQ(verdict(), "violated: damage-without-a-warning");
  run.warnings = {"invalid page in block 3 of relation base/5/16384; zeroing out page"};
  EXPECT_THAT(verdict(), is_excused("a damaged page"));
}

TEST_F(ErrorsSurface, WantsNoWarningForABlockThatIsZeroedPastTheEnd) {
  auto& run = add_fault(execution, execution.streamified, "eof", 3);
  run.reads.back().fired_kinds = bit_of(faults::Kind::eof);
  run.went_on_after_damage = true;
  run.trace = {with(hand_over(3), [](auto& record) { record.reads_before = 1; })};
  EXPECT_THAT(verdict(), is_excused("a damaged page"));
}

TEST_F(ErrorsSurface, WantsAnIgnoredChecksumFailureCounted) {
  auto& run = add_fault(execution, execution.streamified, "corrupt", 3);
  run.went_on_after_damage = true;
  run.warnings = {"ignoring checksum failure in block 3 of relation base/5/16384"};
  EXPECT_EQ(verdict(), "violated: checksum-failure-not-counted");
  run.effects.counted_a_checksum_failure = true;
  EXPECT_THAT(verdict(), is_excused("a damaged page"));
}

}  // namespace
}  // namespace streamcheck
