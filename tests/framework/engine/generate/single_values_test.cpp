#include "framework/engine/generate/single_values.h"

#include <gmock/gmock.h>

#include "framework/schema/schema.h"
#include "tests/support/generated.h"

namespace streamcheck {
namespace {

TEST(SingleValues, AreEachOptionOfTheFixtureAndBothEndsOfTheRest) {
  const Target& target = target_named("stream-api");
  const Case example = example_of(target, 1);
  std::map<std::string, std::vector<Value>> changes;
  for (const Case& tested : with_each_single_value(target)) {
    Values changed = tested.settings;
    for (const auto& [name, value] : tested.fixture) {
      if (value != example.fixture.at(name)) changed[name] = value;
    }
    ASSERT_EQ(changed.size(), 1);
    changes[changed.begin()->first].push_back(changed.begin()->second);
  }
  using List = std::vector<Value>;
  EXPECT_EQ(changes["blocks_before_segment_end"], (List{1, 2, 5, 17, 40}));
  EXPECT_EQ(changes["persistence"], (List{"temporary", "unlogged"}));
  EXPECT_EQ(changes["blocks"], (List{1, 600}));
  EXPECT_EQ(changes["effective_io_concurrency"], (List{0, 1000}));
}

}  // namespace
}  // namespace streamcheck
