#include "framework/engine/generator.h"

#include <gtest/gtest.h>

#include <future>

#include "framework/engine/shrinker.h"
#include "framework/model/names.h"
#include "framework/sql/sql_target.h"
#include "targets/all.h"

namespace streamcheck {
namespace {

const Target& seq_scan() {
  return *find_named(all_targets(), "seq-scan");
}

std::vector<Case> cases_of(const Target& target, Number seed, Number batches) {
  const Generator generator(target, seed, io_methods);
  std::vector<Case> cases;
  for (Number index = 0; index < batches; ++index) cases += generator.batch(index, 0);
  return cases;
}

TEST(Generator, DependsOnTheSeedAlone) {
  EXPECT_TRUE(cases_of(seq_scan(), 5, 3) == cases_of(seq_scan(), 5, 3));
  EXPECT_FALSE(cases_of(seq_scan(), 5, 3).front().steps ==
               cases_of(seq_scan(), 6, 3).front().steps);
}

TEST(Generator, GivesTheSameCasesInSeveralThreadsAtOnce) {
  const auto generate = [] { return cases_of(*find_named(all_targets(), "stream-api"), 1, 100); };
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
      std::set<std::string> kinds;
      for (const Case& tested : cases) {
        for (const Entry& entry : tested.*section->entries) kinds.insert(entry.kind);
      }
      EXPECT_EQ(kinds.size(), section->actions.size()) << target.name << " " << section->name;
    }
  }
}

TEST(Generator, StartsASqlTargetAtItsLargestAndAimsFaultsAtItsBlocks) {
  const Target target = sql::target_from_sql(
      "-- streamcheck: relations t\n-- streamcheck: parameter blocks 0..1000\n-- streamcheck: "
      "operation\nTABLE t;",
      "my.sql");
  std::vector<Case> cases;
  for (Number index = 0; index < 20; ++index)
    cases += Generator(target, 1, io_methods).batch(index, 1000);
  EXPECT_EQ(cases.front().fixture.number("blocks"), 1000);
  int aimed = 0;
  for (const Case& tested : cases) {
    for (const Entry& fault : tested.faults) {
      // A fault that follows another lies up to three blocks further on.
      EXPECT_LE(fault.values.number("block"),
                tested.fixture.number("blocks") + 3 * std::ssize(tested.faults));
      ++aimed;
    }
  }
  EXPECT_GT(aimed, 20);
}

TEST(Shrinker, LeavesOnlyWhatTheFailureNeeds) {
  const auto fails = [](const Case& tested) {
    return tested.fixture.number("blocks") >= 37 &&
           std::ranges::count(tested.steps, "rewind", &Entry::kind) >= 2;
  };
  const std::vector<Case> cases = cases_of(seq_scan(), 1, 30);
  const auto failing = std::ranges::find_if(cases, fails);
  ASSERT_NE(failing, cases.end());

  const Case smallest =
      shrink(*failing, schema_of(seq_scan()), fails, std::chrono::steady_clock::time_point::max());
  EXPECT_EQ(smallest.fixture, with_defaults(seq_scan().fixture, {{"blocks", Number{37}}}));
  EXPECT_TRUE(smallest.steps == (Entries{{"rewind"}, {"rewind"}}));
  EXPECT_TRUE(smallest.settings.empty() && smallest.faults.empty() && smallest.events.empty() &&
              smallest.cached.empty());
}

TEST(Shrinker, TriesNothingAfterItsDeadline) {
  const Case failing = cases_of(seq_scan(), 1, 1).front();
  EXPECT_TRUE(shrink(
                  failing, schema_of(seq_scan()), [](const Case&) { return true; },
                  std::chrono::steady_clock::now()) == failing);
}

TEST(EveryTarget, AcceptsEveryCandidateOfTheShrinker) {
  for (const Target& target : all_targets()) {
    for (const Case& tested : cases_of(target, 2, 1)) {
      bool accepts = false;
      const auto has_a_script = [&](const Case& candidate) {
        EXPECT_FALSE(target.script(candidate).setup.empty()) << target.name;
        return accepts = !accepts;
      };
      shrink(tested, schema_of(target), has_a_script, std::chrono::steady_clock::time_point::max());
    }
  }
}

}  // namespace
}  // namespace streamcheck
