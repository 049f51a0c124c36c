// The backends that a case has besides the operation's. Each runs only when the schedule says so.
#pragma once

#include "framework/model/cases/target.h"

namespace streamcheck {

// The target's own, one for each of its events that has SQL, and those that every target has.
std::vector<ActorKind> actors_of(const Target& target);

// The target's script, with the scripts of the case's actors.
Script script_with_actors(const Case& tested, const Target& target);

// Is there an event or an actor of this kind? Both may run the same SQL.
inline bool may_happen(const Case& tested, std::string_view kind) {
  return has_kind(tested.events, kind) || has_kind(tested.actors, kind);
}

bool is_common_actor(std::string_view name);

// Is there an event, or an actor that may write?
bool may_be_disturbed(const Case& tested);

}  // namespace streamcheck
