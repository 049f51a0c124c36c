#include "framework/engine/generate/generator.h"

#include <gtest/gtest.h>

#include <future>

#include "framework/sql/sql_target.h"
#include "targets/all.h"
#include "tests/support/generated.h"

namespace streamcheck {
namespace {

TEST(Generator, DependsOnTheSeedAlone) {
  EXPECT_TRUE(cases_of(target_named("seq-scan"), 5, 3) == cases_of(target_named("seq-scan"), 5, 3));
  EXPECT_FALSE(cases_of(target_named("seq-scan"), 5, 3).back().steps ==
               cases_of(target_named("seq-scan"), 6, 3).back().steps);
}

TEST(Generator, GivesTheSameCasesInSeveralThreadsAtOnce) {
  const auto generate = [] { return cases_of(target_named("stream-api"), 1, 100); };
  const std::vector<Case> alone = generate();
  std::array<std::future<std::vector<Case>>, 4> threads;
  for (auto& thread : threads) thread = std::async(std::launch::async, generate);
  for (auto& thread : threads) EXPECT_TRUE(thread.get() == alone);
}

TEST(Generator, ComesToEveryKindOfEntry) {
  for (const Target& target : all_targets()) {
    const std::vector<Case> cases = cases_of(target, 1, 80);
    const Schema schema = schema_of(target);
    for (const Section* section : schema.sections()) {
      // These are aimed at a run.
      if (section == &schema.faults || section == &schema.actors || section == &schema.schedule)
        continue;
      std::set<std::string> kinds;
      for (const Case& tested : cases) {
        for (const Entry& entry : tested.*section->entries) kinds.insert(entry.kind);
      }
      EXPECT_EQ(kinds.size(), section->actions.size()) << target.name << " " << section->name;
    }
  }
}

TEST(Generator, HasRoomForEveryRareCase) {
  for (const Target& target : all_targets()) {
    const Generator generator(target, 1, io_methods);
    const std::vector<Case> cases = generator.batch(1, {});
    ASSERT_EQ(std::ssize(cases), generator.batch_size()) << target.name;
    for (std::size_t rare = 0; rare < target.rare_cases.size(); ++rare)
      EXPECT_EQ(cases.at(1 + rare).settings, target.rare_cases[rare].settings) << target.name;
  }
}

TEST(Generator, StartsASqlTargetAtItsLargestAndAimsEventsAtItsBlocks) {
  const Target target = sql::target_from_sql(
      "-- streamcheck: relations t\n-- streamcheck: parameter blocks 0..1000\n-- streamcheck: "
      "operation\nTABLE t;",
      "my.sql");
  std::vector<Case> cases;
  for (Number index = 0; index < 20; ++index)
    cases += Generator(target, 1, io_methods).batch(index, {.example_blocks = 1000});
  EXPECT_EQ(cases.front().fixture.number("blocks"), 1000);
  int aimed = 0;
  for (const Case& tested : cases) {
    for (const Entry& event : tested.events) {
      EXPECT_LE(event.values.number("block"), tested.fixture.number("blocks") + 1);
      ++aimed;
    }
  }
  EXPECT_GT(aimed, 20);
}

TEST(Generator, GivesBatchesWithOneServerKeyTheSameServerSettings) {
  std::map<std::uint64_t, Values> by_key;
  for (const Target& target : all_targets()) {
    const Generator generator(target, 1, io_methods);
    for (const Case& tested : generator.batch(4, {})) {
      Values settings = tested.settings;
      for (const Parameter& setting : settings_without_restart(target))
        settings.erase(setting.name);
      EXPECT_EQ(by_key.emplace(generator.server_key(4), settings).first->second, settings)
          << target.name;
    }
  }
  EXPECT_GT(by_key.size(), 1);
  EXPECT_LT(by_key.size(), all_targets().size() / 2);
}

}  // namespace
}  // namespace streamcheck
