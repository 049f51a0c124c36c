#include "framework/engine/judge/judge.h"

#include <deque>

#include "framework/engine/judge/changes.h"
#include "framework/evidence/runs.h"
#include "properties/all.h"
#include "tests/support/generated.h"
#include "tests/support/outcomes.h"

namespace streamcheck {
namespace {

// A correct stream under any consumer, with any look-ahead.
StreamTrace any_legal_trace() {
  const int limit = static_cast<int>(any_number(1, 6));
  StreamTrace trace{mark_of(Mark::begin)};
  std::deque<std::uint32_t> due;
  bool callback_ended = false;
  const auto add = [&](TraceRecord record) {
    record.pins = static_cast<int>(due.size());
    trace.push_back(record);
  };
  const auto look_ahead = [&] {
    due.push_back(any_number(0, 9));
    add(ask(due.back()));
    add(stream_read(due.back(), limit));
  };
  const auto next_buffer = [&] {
    if (due.empty() && !callback_ended) look_ahead();
    if (due.empty()) return add(mark_of(Mark::exhausted));
    const std::uint32_t block = due.front();
    due.pop_front();
    add(hand_over(block));
  };

  next_buffer();
  for (Number left = any_number(0, 40); left > 0; --left) {
    const Number choice = any_number(0, 9);
    if (choice < 4 && !callback_ended && std::ssize(due) < limit) {
      look_ahead();
    } else if (choice < 7) {
      next_buffer();
    } else {
      if (choice == 9) due.clear();
      add(choice == 7 ? callback_end() : mark_of(choice == 8 ? Mark::resume : Mark::reset));
      callback_ended = choice == 7;
    }
  }
  due.clear();
  add(mark_of(Mark::end));
  return trace;
}

struct IllegalChange {
  Mark of;
  void (*make)(TraceRecord&);
  std::string property;
};

const std::vector<IllegalChange> illegal_changes{
    {Mark::hand_over, [](TraceRecord& record) { ++record.block; }, "no-early-end"},
    {Mark::hand_over, [](TraceRecord& record) { record.mark = Mark::exhausted; }, "no-early-end"},
    {Mark::hand_over, [](TraceRecord& record) { record.intact = false; }, "no-early-end"},
    {Mark::hand_over, [](TraceRecord& record) { ++record.data_hash; }, "no-early-end"},
    {Mark::hand_over, [](TraceRecord& record) { record.pins = 7; }, "pin-limit"},
    {Mark::read, [](TraceRecord& record) { record.allowance = 0, record.pins_taken = 2; },
     "pin-limit"},
    {Mark::read, [](TraceRecord& record) { record.strategy_use = StrategyUse::stale; },
     "current-strategy"},
    {Mark::end, [](TraceRecord& record) { record.pins = 1; }, "clean-reset"},
    {Mark::end, [](TraceRecord& record) { record.ios = 1; }, "clean-reset"}};

TEST(Judge, AcceptsALegalTraceAndRefusesItWithOneIllegalChange) {
  const Judge judge{all_properties()};
  for_all(500, [&] {
    StreamTrace trace = any_legal_trace();
    for (const auto& [property, verdict] : judge.of_stream(trace, "s").verdicts)
      require(verdict.status == Verdict::held, property + " does not hold");

    const IllegalChange& change =
        illegal_changes.at(any_number(0, std::ssize(illegal_changes) - 1));
    std::vector<TraceRecord*> places;
    for (TraceRecord& record : trace) {
      if (record.mark == change.of) places.push_back(&record);
    }
    change.make(*places.at(any_number(0, std::ssize(places) - 1)));
    require(judge.of_stream(trace, "s").verdicts.at(change.property).status == Verdict::violated,
            change.property + " accepts the change");
  });
}

TEST(Judge, GivesEveryPropertyAVerdictAndAReasonWhereItDoesNotApply) {
  const Judgement judgement = Judge{all_properties()}.of_case(plain_execution());
  EXPECT_EQ(judgement.verdicts.size(), all_properties().size());
  for (const auto& [property, verdict] : judgement.verdicts)
    EXPECT_EQ(verdict.reason.empty(), verdict.status == Verdict::held) << property;
}

TEST(Judge, NamesAFailureAfterItsConsumerOrElseItsTarget) {
  Execution execution = plain_execution();
  TraceRecord wrong =
      with(stream_read(1), [](auto& record) { record.strategy_use = StrategyUse::stale; });
  execution.streamified.clean.trace = {wrong};
  wrong.stream = 2;
  wrong.consumer = Consumer::vacuum;
  execution.streamified.clean.trace.push_back(wrong);
  execution.streamified.clean.effects.last_stream_before_an_abort = 2;
  execution.streamified.clean.effects.hits_of_streams = 2;
  const Judgement judgement = Judge{all_properties()}.of_case(execution);
  ASSERT_EQ(judgement.failures.size(), 2);
  EXPECT_EQ(judgement.failures[0].signature, "target/current-strategy/stale");
  EXPECT_EQ(judgement.failures[1].signature, "vacuum/current-strategy/stale");
}

TEST(Judge, CallsAFailureSharedOnlyIfABaselineHasTheSame) {
  Execution execution = plain_execution();
  execution.script.steps[0].expected = Rows{"1", "2", "3"};
  const auto is_shared = [&] {
    return Judge{all_properties()}
        .of_case(execution)
        .with_signature("target/expected-result/scan")
        ->shared;
  };
  EXPECT_FALSE(is_shared());
  execution.sides.legacy_by = LegacyBy::baseline;
  EXPECT_TRUE(is_shared());
  execution.legacy.clean.steps[0].rows = {"1"};
  EXPECT_FALSE(is_shared());
  execution.legacy.clean.steps[0].rows = {"1", "2", "3"};
  EXPECT_FALSE(is_shared());
}

TEST(Changes, AFixNeedsABuildThatWasJudged) {
  const Judge judge{all_properties()};
  Execution broken = plain_execution();
  broken.streamified.clean.steps[0].rows = {};
  const auto fixed_beside = [&](const Execution& tested) {
    Judgement judgement;
    add_what_shows_alone(judgement, judge.of_case(tested), judge.of_case(broken));
    return judgement.fixed.size();
  };
  Execution tested = plain_execution();
  EXPECT_EQ(fixed_beside(tested), 1);
  EXPECT_EQ(fixed_beside(broken), 0);
  crash(tested.streamified.clean);
  EXPECT_EQ(fixed_beside(tested), 0);
}

TEST(Judge, DoesNotJudgeCleanRunsAgainForEachPlanOfFaults) {
  Execution execution = plain_execution();
  execution.streamified.clean.steps[0].rows = {};
  execution.streamified.clean.trace = {hand_over(1)};
  execution.reuses_clean_runs = true;
  const Judgement judgement = Judge{all_properties()}.of_case(execution);
  EXPECT_TRUE(judgement.failures.empty());
  EXPECT_FALSE(judgement.verdicts.contains("same-result"));
}

}  // namespace
}  // namespace streamcheck
