#include "framework/engine/judge/judge.h"
#include "framework/model/names.h"
#include "properties/all.h"
#include "tests/support/outcomes.h"

namespace streamcheck {
namespace {

class BugWithATrigger : public testing::Test {
 protected:
  // In a stream that began with a combine limit of 4.
  void add(TraceRecord record, int step, int combine_limit, std::uint32_t stream = 1) {
    record.statement = static_cast<std::uint16_t>(step);
    record.combine_limit = static_cast<std::int16_t>(combine_limit);
    record.stream = stream;
    execution.streamified.clean.trace.push_back(record);
  }

  Rows signatures() {
    const KnownBug bug{.signatures = {"known"}, .when = "changed-combine-limit"};
    const Properties properties{*find_named(all_properties(), "no-early-end"),
                                *find_named(all_properties(), "current-strategy")};
    Rows all;
    for (const Failure& failure :
         Judge{properties, {{{.known = bug}}, {}}}.of_case(execution).failures)
      all.push_back(failure.signature);
    return all;
  }

  Execution execution = plain_execution();
};

TEST_F(BugWithATrigger, ClaimsWhatItsStreamDoesAfterwards) {
  add(mark_of(Mark::begin), 0, 4);
  add(hand_over(1), 1, 8);
  EXPECT_EQ(signatures(), Rows{"known"});
}

TEST_F(BugWithATrigger, ClaimsNothingUnderALoweredLimit) {
  add(mark_of(Mark::begin), 0, 4);
  add(hand_over(1), 1, 2);
  EXPECT_EQ(signatures(), Rows{"target/no-early-end/unasked-block"});
}

TEST_F(BugWithATrigger, ClaimsNothingThatCameBefore) {
  add(mark_of(Mark::begin), 0, 4);
  add(hand_over(1), 1, 4);
  add(ask(2), 2, 8);
  EXPECT_EQ(signatures(), Rows{"target/no-early-end/unasked-block"});
}

TEST_F(BugWithATrigger, ClaimsNothingOfAnotherStreamOrOfAStrategy) {
  add(mark_of(Mark::begin), 0, 4);
  add(with(stream_read(1), [](auto& record) { record.strategy_use = StrategyUse::missing; }), 1, 8);
  add(mark_of(Mark::begin), 1, 8, 2);
  add(hand_over(1), 2, 8, 2);
  EXPECT_EQ(signatures(),
            (Rows{"target/no-early-end/unasked-block", "target/current-strategy/missing"}));
}

}  // namespace
}  // namespace streamcheck
