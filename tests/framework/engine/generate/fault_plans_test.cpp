#include "framework/engine/generate/fault_plans.h"

#include "framework/schema/address.h"
#include "tests/support/generated.h"
#include "tests/support/outcomes.h"

namespace streamcheck {
namespace {

class FaultPlans : public testing::Test {
 protected:
  FaultPlans() {
    execution.tested = cases_of(target, 1, 1).front();
    for (std::uint32_t block = 0; block < 160; ++block) clean.trace.push_back(direct_visit(block));
    for (std::uint32_t block = 0; block < 160; block += 16)
      clean.reads.push_back(disk_read(block, block + 16));
  }

  Entries faults_of(Number plans) {
    Entries all;
    for (const Entries& plan : aimed_plans(execution, target, plans, {})) all += plan;
    return all;
  }

  bool aims_at(const std::function<bool(const Values&)>& is_wanted) {
    return std::ranges::any_of(faults_of(12), is_wanted, &Entry::values);
  }

  const Target& target = target_named("prewarm");
  Execution execution = plain_execution();
  streamcheck::Run& clean = execution.streamified.clean;
};

TEST_F(FaultPlans, OnTopOfAFailingFaultKeepOnlyWhatIsHidden) {
  const auto fault = [](const char* kind, Number block) {
    return Entry{kind, {{"block", block}, {"mid_block", false}}};
  };
  const Entry kept = fault("eio", 5);
  const std::vector<Entries> stacked = on_top_of(
      {kept}, {{fault("eof", 9)}, {fault("eof", 9), fault("delay", 7)}, {fault("delay", 5)}});
  EXPECT_TRUE((stacked == std::vector<Entries>{{kept, fault("delay", 7)}}));
}

TEST_F(FaultPlans, ThatLastLeaveOneReadAfterAnother) {
  const auto fault = [](const char* kind, Number block) {
    return Entry{kind,
                 {{"relation", "t"}, {"fork", "main"}, {"block", block}, {"attempt", Number{1}}}};
  };
  const auto blocks_and_tries = [](const Entries& plan) {
    std::vector<std::pair<Number, Number>> pairs;
    for (const Entry& each : plan)
      pairs.emplace_back(each.values.number("block"), tries_struck_by(each));
    return pairs;
  };
  using testing::ElementsAre;
  using testing::Pair;
  const Entries of_three = lasting({fault("delay", 0), fault("eio", 100)}, 3, execution);
  EXPECT_THAT(blocks_and_tries(of_three), ElementsAre(Pair(0, 1), Pair(100, 1), Pair(112, 3)));
  EXPECT_THAT(blocks_and_tries(lasting(of_three, 16, execution)),
              ElementsAre(Pair(0, 1), Pair(100, 5), Pair(112, 16)));
  EXPECT_THAT(blocks_and_tries(lasting({fault("eio", 100)}, 16, execution)),
              ElementsAre(Pair(100, 4), Pair(112, 8), Pair(128, 12), Pair(144, 16)));
  EXPECT_THAT(blocks_and_tries(lasting({fault("eio", 150)}, 3, execution)),
              ElementsAre(Pair(150, 3)));
  EXPECT_THAT(blocks_and_tries(lasting({fault("delay", 0)}, 3, execution)),
              ElementsAre(Pair(0, 1)));
}

TEST_F(FaultPlans, AreAimedAtReadsThatWereMadeAndDependOnTheCaseAlone) {
  for (const Entry& fault : faults_of(100)) {
    EXPECT_TRUE(std::ranges::any_of(
        clean.reads, [&](const faults::Read& read) { return covers(read, fault, {"t"}); }));
  }
  EXPECT_TRUE(faults_of(5) == faults_of(5));
  clean.reads.clear();
  EXPECT_TRUE(faults_of(5).empty());
}

TEST_F(FaultPlans, BeginWithTheKindsThatHaveNotFired) {
  for (const std::string& missing : kinds_of_reads()) {
    Counts fired;
    for (const std::string& kind : kinds_of_reads()) fired[kind] = kind == missing ? 0 : 1;
    EXPECT_TRUE(has_kind(aimed_plans(execution, target, 1, fired).at(0), missing)) << missing;
  }
  for (const std::string& kind : kinds_of_reads())
    EXPECT_TRUE(has_kind(faults_of(6), kind)) << kind;
}

TEST_F(FaultPlans, ComeToEachPartOfAReadAndToARetry) {
  const auto place = [](const Values& fault) { return fault.number("block") % 16; };
  EXPECT_TRUE(aims_at([&](const Values& fault) { return place(fault) == 0; }));
  EXPECT_TRUE(aims_at([&](const Values& fault) { return place(fault) % 15 != 0; }));
  EXPECT_TRUE(aims_at([&](const Values& fault) { return place(fault) == 15; }));
  EXPECT_TRUE(std::ranges::any_of(
      faults_of(40), [](const Entry& fault) { return fault.values.number("attempt") == 2; }));
}

TEST_F(FaultPlans, FindTheOneBlockOfARareSort) {
  clean.reads += {disk_read(500, 501), disk_read(0, 1)};
  clean.reads.back().fork = faults::Fork::vm;
  clean.trace += {ask(77), with(mark_of(Mark::reset), [](auto& record) { record.ios_before = 1; })};
  EXPECT_TRUE(aims_at([](const Values& fault) { return fault.number("block") == 500; }));
  EXPECT_TRUE(aims_at([](const Values& fault) { return fault.number("block") == 77; }));
  EXPECT_TRUE(aims_at([](const Values& fault) { return fault.word("fork") == "vm"; }));
}

}  // namespace
}  // namespace streamcheck
