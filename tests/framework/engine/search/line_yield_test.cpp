#include "framework/engine/search/line_yield.h"

#include <gmock/gmock.h>

namespace streamcheck {
namespace {

// A case runs the changed line, after its third read, if its table has an index.
class Yield : public testing::Test {
 protected:
  static Case with(bool index, Number blocks, const char* io_method = "sync") {
    return {
        .target = "t", .io_method = io_method, .fixture = {{"index", index}, {"blocks", blocks}}};
  }

  static Execution execution_of(const Case& tested) {
    Execution execution{tested, {"t"}};
    streamcheck::Run& clean = execution.streamified.clean;
    for (std::uint32_t block = 0; block < 6; ++block)
      clean.reads.push_back({.relation = 0, .first_block = block, .end_block = block + 1});
    if (tested.fixture.flag("index")) clean.reads_before_changed_lines = {3};
    return execution;
  }

  void run(const Case& tested) { yield.take({tested}, execution_of(tested)); }

  void run_both_kinds() {
    for (Number blocks = 1; blocks < 20; ++blocks) {
      for (const bool index : {false, true}) run(with(index, blocks));
    }
  }

  static Entry fault_at(const char* kind, Number block) {
    return {kind, {{"relation", "t"}, {"fork", "main"}, {"block", block}, {"attempt", Number{1}}}};
  }

  SourcedCase planned(const Entry& fault, bool is_spare = false) {
    SourcedCase sourced{.tested = base.tested, .planned_for = &base, .is_spare = is_spare};
    sourced.tested.faults = {fault};
    return sourced;
  }

  bool is_worth_a_run(const Entry& fault) { return yield.is_worth_a_run(planned(fault)); }

  // Each reaches the line. A failed read is followed by a retry that does not.
  void run_plans(int count) {
    for (; count > 0; --count) {
      for (const faults::Kind kind : {faults::Kind::eio, faults::Kind::delay}) {
        Execution faulted = base;
        faulted.reuses_clean_runs = true;
        faulted.streamified.faulted = base.streamified.clean;
        faulted.streamified.faulted->reads[4].fired_kinds = bit_of(kind);
        if (kind == faults::Kind::eio) faulted.streamified.retry.emplace();
        yield.take(planned(fault_at(row_of(kind).name, 4)), faulted);
      }
    }
  }

  Execution base = execution_of(with(true, 6));
  LineYield yield{true};
};

TEST_F(Yield, LearnsWhichValueACaseNeeds) {
  run_both_kinds();
  EXPECT_TRUE(yield.is_worth_a_run({with(true, 300)}));
  EXPECT_FALSE(yield.is_worth_a_run({with(false, 300)}));
}

TEST_F(Yield, LetsAnUnlikelyCaseThroughWhenNoOtherComes) {
  run_both_kinds();
  int tries = 1;
  while (tries < 200 && !yield.is_worth_a_run({with(false, 7)})) ++tries;
  EXPECT_LT(tries, 200);
}

TEST_F(Yield, PassesOverNothingWhileMostRunsHaveALine) {
  run_both_kinds();
  for (int count = 0; count < 200; ++count) run(with(true, 5));
  EXPECT_TRUE(yield.is_worth_a_run({with(false, 7)}));
}

TEST_F(Yield, PassesOverAFaultThatComesTooSoonOnceItsKindHasBeenTried) {
  run_both_kinds();
  EXPECT_TRUE(is_worth_a_run(fault_at("eio", 2)));
  Execution failed = execution_of(with(true, 6));
  failed.streamified.faulted.emplace().reads = {{.fired_kinds = bit_of(faults::Kind::eio)}};
  for (int count = 0; count < 4; ++count) yield.take({failed.tested}, failed);
  EXPECT_FALSE(is_worth_a_run(fault_at("eio", 2)));
  EXPECT_TRUE(is_worth_a_run(fault_at("eio", 3)));
}

TEST_F(Yield, PassesOverPlansWhoseRetryMissesOnceTheyHaveHadTheirShare) {
  run_both_kinds();
  run_plans(30);
  EXPECT_TRUE(is_worth_a_run(fault_at("delay", 5)));
  EXPECT_FALSE(is_worth_a_run(fault_at("eio", 5)));

  for (int count = 0; count < 200; ++count) run_both_kinds();
  EXPECT_TRUE(is_worth_a_run(fault_at("eio", 5)));
  EXPECT_FALSE(yield.is_worth_a_run(planned(fault_at("eio", 5), true)));
}

TEST_F(Yield, StillTriesAKindOfFaultThatHasNotFired) {
  run_both_kinds();
  run_plans(30);
  EXPECT_TRUE(is_worth_a_run(fault_at("eof", 5)));
}

TEST_F(Yield, KnowsALineThatOnlyAnErrorReaches) {
  Execution failed = execution_of(with(false, 6));
  failed.streamified.faulted = {.error = SqlError{"58030"}, .reads_before_changed_lines = {3}};
  yield.take({failed.tested}, failed);
  EXPECT_TRUE(yield.only_errors_reach_a_line());
  run(with(true, 6));
  EXPECT_FALSE(yield.only_errors_reach_a_line());
}

TEST_F(Yield, GivesUpAMethodForAllTargetsIfVariationsAlwaysMissUnderIt) {
  const Case parent = with(true, 1, "io_uring");
  run(parent);
  for (Number blocks = 0; blocks < 20; ++blocks) {
    EXPECT_FALSE(yield.is_in_vain({"other"}, "worker"));
    const Case child = with(false, blocks, "worker");
    yield.take({.tested = child, .varied_from = &parent}, execution_of(child));
  }
  EXPECT_TRUE(yield.is_in_vain({"other"}, "worker"));
  run(with(true, 1, "worker"));
  EXPECT_FALSE(yield.is_in_vain({"other"}, "worker"));
}

TEST_F(Yield, TurnsToTheMethodUnderWhichALineRuns) {
  for (Number blocks = 0; blocks < 20; ++blocks) run(with(false, blocks));
  run(with(true, 1, "io_uring"));
  EXPECT_EQ(yield.usual_method({"sync", "worker", "io_uring"}), "io_uring");
  EXPECT_TRUE(yield.is_in_vain({"t"}, "sync"));
  EXPECT_FALSE(yield.is_in_vain({"t"}, "worker"));
}

}  // namespace
}  // namespace streamcheck
