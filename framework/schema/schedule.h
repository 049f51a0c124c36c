// A case's schedule: at which gates the turn goes from one actor to another.
#pragma once

#include "framework/model/cases/target.h"

namespace streamcheck {

// What the actor that has left a gate is told when the turn comes back to it.
enum class Ending { go_on, cancel, terminate };

struct Switch {
  TurnCause gate;  // one of the four gates
  int actor = 0;
  int to = 0;
  std::size_t step = 0;  // before which it stands, counted from 0
  std::int8_t relation = 0;
  std::uint32_t block = 0;
  std::uint32_t attempt = 0;
  bool stays = false;  // with `to`, while that waits for another's read
  Ending then = Ending::go_on;
};

std::vector<Action> switch_actions(const Target& target);

std::vector<Switch> switches_of(const Case& tested, const std::vector<std::string>& relations);

// "the operation", "the reader", or "the second reader".
std::string name_of_actor(const Case& tested, int actor);

// A sentence, without its full stop.
std::string describe_schedule(const Case& tested, const std::vector<std::string>& relations);

}  // namespace streamcheck
