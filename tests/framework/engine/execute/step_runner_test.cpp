#include "framework/engine/execute/step_runner.h"

#include "tests/support/outcomes.h"

namespace streamcheck {
namespace {

TEST(ActorLimits, AreThoseOfTheStepsUnlessTheActorWritesOrIsAUsers) {
  const Case tested;
  Target target;
  const Script script{.actors = {{"reader", Role::reads}, {"grow", Role::writes}}};
  const RunInput input{tested, target, script};
  const auto seconds_of = [&](int actor) {
    return limits_of_actor(actor, input, {Seconds{4}, Seconds{2}}).in_all.count();
  };
  EXPECT_EQ(seconds_of(1), 4);
  EXPECT_EQ(seconds_of(2), 20);
  EXPECT_EQ(seconds_of(event_actor), 20);
  target.sql = "SELECT";
  EXPECT_EQ(seconds_of(0), 4);
  EXPECT_EQ(seconds_of(1), 20);
}

}  // namespace
}  // namespace streamcheck
