#include "framework/engine/search/sources/covering_cases.h"

#include "tests/support/outcomes.h"

namespace streamcheck {
namespace {

TEST(CoveringCases, KnowWhichTargetABreakageSurelyDiverts) {
  const Breakage breakage{.point = 1, .lost_way = 2, .kept_way = 3};
  const auto diversion_of = [&](const CodePoints& points) {
    const Target target{.name = "scan"};
    Execution execution = plain_execution();
    execution.streamified.clean.points_run.at_all = points;
    CoveringCases covering;
    covering.add(target, execution, false);
    const CoveringCases::Reaching reaching = covering.for_breakage(breakage).at(0);
    return std::pair(reaching.is_diverted, reaching.is_always_diverted);
  };
  EXPECT_EQ(diversion_of({1, 3}), std::pair(false, false));
  EXPECT_EQ(diversion_of({1, 2, 3}), std::pair(true, false));
  EXPECT_EQ(diversion_of({1, 2}), std::pair(true, true));
}

}  // namespace
}  // namespace streamcheck
