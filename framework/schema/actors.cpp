#include "framework/schema/actors.h"

#include <fmt/core.h>

#include "framework/schema/address.h"
#include "framework/schema/schedule.h"

namespace streamcheck {
namespace {

constexpr std::array common_actors{"reader", "copy", "evict", "invalidate", "checkpoint"};

Statements one_command(const std::string& label, const std::string& sql) {
  return {observe(label, sql, Compare::ignored)};
}

ActorKind reader_of(const Target& target) {
  return {"reader",
          {choice("relation", target.relations), block("first"), skewed("count", 1, 20'000),
           flag("streamed")},
          Role::reads,
          [relations = target.relations](const Case& /*tested*/, const Values& values) {
            return Statements{check(
                "blocks",
                fmt::format("SELECT streamcheck.read_blocks({}, {}, {}, {})",
                            position_of(relations, values.word("relation")), values.number("first"),
                            values.number("count"), values.flag("streamed")))};
          }};
}

ActorKind calling(const std::string& name, const Target& target) {
  return {name,
          {choice("relation", target.relations)},
          Role::tidies,
          [name, relations = target.relations](const Case& /*tested*/, const Values& values) {
            return one_command(name, fmt::format("SELECT streamcheck.{}_watched({})", name,
                                                 position_of(relations, values.word("relation"))));
          }};
}

ActorKind writer_for(const EventKind& event, const Target& target) {
  return {event.name, event.parameters, Role::writes,
          [event, path = target.relations.front()](const Case& tested, Values values) {
            values["relation"] = path;
            const std::string sql = event.sql(tested, values);
            if (sql.empty()) return Statements{};
            Statements steps = one_command(event.name, sql);
            steps.front().origin = event.origin;
            return steps;
          },
          event.races};
}

// Only there does a target vouch that look-ahead cannot change what its writer does.
bool runs_at_a_block_of_the_path(const Case& tested, const Target& target, int actor) {
  return std::ranges::all_of(switches_of(tested, target.relations), [&](const Switch& change) {
    return change.to != actor ||
           (change.gate == TurnCause::block_gate && change.actor == 0 && change.relation == 0);
  });
}

}  // namespace

std::vector<ActorKind> actors_of(const Target& target) {
  std::vector<ActorKind> kinds = target.actors;
  for (const EventKind& event : target.events) {
    if (event.sql) kinds.push_back(writer_for(event, target));
  }
  const auto checkpoint = [](const Case& /*tested*/, const Values& /*values*/) {
    return one_command("checkpoint", "CHECKPOINT");
  };
  // A SQL target's own event keeps its name.
  for (const ActorKind& common : {reader_of(target), ActorKind{"copy", {}, Role::copies},
                                  calling("evict", target), calling("invalidate", target),
                                  ActorKind{"checkpoint", {}, Role::tidies, checkpoint, true}}) {
    if (find_named(kinds, common.name) == nullptr) kinds.push_back(common);
  }
  return kinds;
}

Script script_with_actors(const Case& tested, const Target& target) {
  Script script = target.script(tested);
  if (tested.actors.empty()) return script;
  const std::vector<ActorKind> kinds = actors_of(target);
  for (const Entry& actor : tested.actors) {
    const ActorKind& kind = *find_named(kinds, actor.kind);
    ActorScript& added = script.actors.emplace_back(ActorScript{kind.name, kind.role, kind.races});
    added.races |=
        kind.role == Role::writes &&
        !runs_at_a_block_of_the_path(tested, target, static_cast<int>(script.actors.size()));
    if (kind.role != Role::copies) {
      added.steps = kind.steps(tested, actor.values);
    } else if (script.effect == Effect::none && !script.is_unique_in_the_cluster) {
      added.steps = script.steps;
    }
    if (actor.values.contains("relation")) added.relation = actor.values.word("relation");
  }
  return script;
}

bool is_common_actor(std::string_view name) {
  return std::ranges::count(common_actors, name) > 0;
}

bool may_be_disturbed(const Case& tested) {
  return !tested.events.empty() ||
         !std::ranges::all_of(tested.actors, is_common_actor, &Entry::kind);
}

}  // namespace streamcheck
