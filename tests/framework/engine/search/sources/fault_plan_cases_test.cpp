#include "framework/engine/search/sources/fault_plan_cases.h"

#include "framework/schema/schema.h"
#include "tests/support/generated.h"
#include "tests/support/outcomes.h"

namespace streamcheck {
namespace {

// Gives one case, and wants spare plans for as long as the test says.
struct OneCase : CaseSource {
  struct Once : Batch {
    explicit Once(OneCase& owner) : Batch(target_named("prewarm")), source(owner) {}

    std::optional<SourcedCase> next_case(const SideChoice& /*choice*/) override {
      if (std::exchange(is_given, true)) return std::nullopt;
      return SourcedCase{example_of(target(), 1)};
    }
    bool wants_spare_plans(const Execution& /*last*/) override { return source.spares_wanted > 0; }

    OneCase& source;
    bool is_given = false;
  };

  std::unique_ptr<Batch> next_batch(int /*worker*/) override {
    return std::make_unique<Once>(*this);
  }

  int spares_wanted = 0;
};

std::vector<Case> plans_with(int spares, std::uint32_t blocks_written = 0) {
  OneCase source;
  source.spares_wanted = spares;
  const std::unique_ptr<Batch> batch = FaultPlanCases(source, false).next_batch(0);
  const SideChoice choice;
  Execution execution = plain_execution();
  execution.tested = batch->next_case(choice).value().tested;
  for (std::uint32_t block = 0; block < 160; block += 16)
    execution.streamified.clean.reads.push_back(disk_read(block, block + 16));
  if (blocks_written > 0) execution.script.effect = Effect::changes;
  execution.streamified.clean.relations.front().blocks_after += blocks_written;
  batch->take_result({execution});
  std::vector<Case> plans;
  while (const std::optional<SourcedCase> planned = batch->next_case(choice)) {
    source.spares_wanted -= planned->is_spare ? 1 : 0;
    plans.push_back(planned->tested);
  }
  return plans;
}

TEST(SparePlans, ComeAfterTheUsualOnesAndOnlyWhileTheyAreWanted) {
  const std::vector<Case> usual = plans_with(0);
  const std::vector<Case> more = plans_with(5);
  ASSERT_FALSE(usual.empty());
  ASSERT_EQ(more.size(), usual.size() + 5);
  EXPECT_TRUE(std::equal(usual.begin(), usual.end(), more.begin()));
}

TEST(SparePlans, RunOutSoonerForACaseThatIsSlow) {
  EXPECT_LT(plans_with(1000).size(), 100);
  EXPECT_LT(plans_with(1000, 8000).size(), 5);
}

}  // namespace
}  // namespace streamcheck
