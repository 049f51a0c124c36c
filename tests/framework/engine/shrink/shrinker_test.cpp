#include "framework/engine/shrink/shrinker.h"

#include <gtest/gtest.h>

#include "framework/commands/catalog.h"
#include "framework/model/stable_hash.h"
#include "targets/all.h"
#include "tests/support/generated.h"

namespace streamcheck {
namespace {

TEST(Shrinker, LeavesOnlyWhatTheFailureNeeds) {
  const auto fails = [](const Case& tested) {
    return tested.fixture.number("blocks") >= 37 &&
           std::ranges::count(tested.steps, "rewind", &Entry::kind) >= 2;
  };
  const std::vector<Case> cases = cases_of(target_named("seq-scan"), 1, 30);
  const auto failing = std::ranges::find_if(cases, fails);
  ASSERT_NE(failing, cases.end());

  const Case smallest = shrink(*failing, schema_of(target_named("seq-scan")), fails, {});
  EXPECT_EQ(smallest.fixture,
            with_defaults(target_named("seq-scan").fixture, {{"blocks", Number{37}}}));
  EXPECT_TRUE(smallest.steps == (Entries{{"rewind"}, {"rewind"}}));
  EXPECT_TRUE(smallest.settings.empty() && smallest.faults.empty() && smallest.events.empty() &&
              smallest.cached.empty());
}

TEST(Shrinker, KeepsThePlainStepWhereOneInCShowsTheBugToo) {
  const Target& target = target_named("seq-scan");
  const auto fails = [](const Case& tested) { return !tested.steps.empty(); };
  const Case failing = completed_case(target, {.steps = {{"set-params"}, {"query"}}});
  EXPECT_EQ(shrink(failing, schema_of(target), fails, {}).steps.at(0).kind, "query");
}

TEST(Shrinker, GivesTheSameCandidatesOneAtATime) {
  const Target& target = target_named("seq-scan");
  const Case failing = completed_case(
      target, {.fixture = {{"blocks", Number{90}}}, .steps = {{"query"}, {"rewind"}}});
  std::vector<bool> answers;
  const auto fails = [&](const Case& candidate) {
    EXPECT_TRUE(next_candidate(failing, schema_of(target), answers) == candidate);
    answers.push_back(candidate.fixture.number("blocks") >= 37);
    return bool{answers.back()};
  };
  shrink(failing, schema_of(target), fails, {});
  EXPECT_GT(answers.size(), 5);
  EXPECT_FALSE(next_candidate(failing, schema_of(target), answers));
}

TEST(Shrinker, TriesNothingAfterItsDeadline) {
  const Case failing = cases_of(target_named("seq-scan"), 1, 1).front();
  EXPECT_TRUE(shrink(failing, schema_of(target_named("seq-scan")), [](const Case&) { return true; },
                     {Seconds{}}) == failing);
}

TEST(EveryTarget, AcceptsEveryCandidateOfTheShrinker) {
  for (const Target& target : all_targets()) {
    for (const Case& tested : cases_of(target, 2, 1)) {
      bool accepts = false;
      const auto has_a_script = [&](const Case& candidate) {
        EXPECT_FALSE(target.script(candidate).setup.empty()) << target.name;
        return accepts = !accepts;
      };
      shrink(tested, schema_of(target), has_a_script, {});
    }
  }
}

// Stands in for a server: what a case fails with depends on all of it, and half of all cases pass.
std::uint64_t signature_of(const Case& tested, Number salt) {
  const std::string text = format_case({tested}, target_named(tested.target));
  return (stable_hash(text, salt) >> 32U) % 2;
}

TEST(Shrinker, GivesAValidCaseThatIsNoLargerAndKeepsItsSignature) {
  int changed = 0;
  for_all(60, [&] {
    const Case failing = any_case();
    const Number salt = any_number(0, 1000);
    const Target& target = target_named(failing.target);
    const Schema schema = schema_of(target);
    const std::uint64_t signature = signature_of(failing, salt);
    const auto still_fails = [&](const Case& candidate) {
      return signature_of(candidate, salt) == signature;
    };
    const Case smallest = shrink(failing, schema, still_fails, {});
    changed += smallest != failing ? 1 : 0;

    const std::string text = format_case({smallest}, target);
    require(still_fails(smallest), "another signature:\n" + text);
    require(parse_case(text, "shrunk", Catalog().lookup()).tested == smallest, "invalid:\n" + text);
    require(smallest.settings.size() <= failing.settings.size(), "more settings:\n" + text);
    for (const Section* section : schema.sections()) {
      require((smallest.*section->entries).size() <= (failing.*section->entries).size(),
              "more " + section->name + ":\n" + text);
    }
    for (const Parameter& parameter : schema.fixture) {
      const auto* simplest = std::get_if<Number>(&parameter.simplest);
      require(
          simplest == nullptr || std::abs(smallest.fixture.number(parameter.name) - *simplest) <=
                                     std::abs(failing.fixture.number(parameter.name) - *simplest),
          "a larger " + parameter.name + ":\n" + text);
    }
  });
  EXPECT_GT(changed, 50);
}

}  // namespace
}  // namespace streamcheck
