#include "framework/schema/schema.h"

#include "framework/model/names.h"
#include "framework/schema/actors.h"
#include "framework/schema/address.h"
#include "framework/schema/schedule.h"

namespace streamcheck {
namespace {

constexpr std::size_t max_steps = 400;

Parameters address(const Target& target) {
  return {choice("relation", target.relations), block("block"), among("attempt", {1, 1, 2, 3})};
}

Parameter tries() {
  Parameter parameter = skewed("tries", 1, max_failing_tries);
  parameter.is_always_written = false;
  return parameter;
}

Parameters call_address(const faults::KindRow& kind) {
  constexpr Number last_call = 1'000'000'000;
  Parameters parameters{short_text("place", sizeof(faults::PlaceName) - 1),
                        skewed("call", 1, last_call), flag("after_another")};
  std::vector<std::string> variants;
  for (const faults::Variant& variant : kind.variants) {
    if (variant.name != nullptr) variants.emplace_back(variant.name);
  }
  if (variants.size() > 1) parameters.push_back(choice("how", variants));
  if (kind.answer == faults::Answer::error_naming_the_file)
    parameters.push_back(flag("persistent"));
  if (kind.site == faults::Site::open) parameters.push_back(tries());
  return parameters;
}

std::vector<Action> fault_actions(const Target& target) {
  const Parameters of_a_read =
      address(target) + Parameters{choice("fork", {"main", "main", "main", "vm", "fsm"}),
                                   flag("persistent").always(), tries()};
  std::vector<Action> actions;
  actions.reserve(faults::kinds.size());
  for (const faults::KindRow& kind : faults::kinds)
    actions.push_back(
        {kind.name, kind.site == faults::Site::read ? of_a_read : call_address(kind), kind.weight});
  actions[static_cast<int>(faults::Kind::short_read)].parameters.push_back(flag("mid_block"));
  return actions;
}

}  // namespace

std::vector<EventKind> events_of(const Target& target) {
  std::vector<EventKind> events = target.events;
  events.push_back({"cancel", {}, EventAction::cancel});
  events.push_back({"evict", {}, EventAction::evict});
  // A SQL target's own event keeps its name.
  if (find_named(events, "stall") == nullptr) events.push_back({"stall", {}, EventAction::stall});
  if (target.has_bundled_implementation)
    events.push_back({"end-stream", {}, EventAction::end_stream});
  return events;
}

Schema schema_of(const Target& target) {
  Schema schema{server_settings(target) + settings_without_restart(target),
                target.fixture,
                {"cached", "relation", &Case::cached, max_cached_ranges},
                {"steps", "op", &Case::steps, max_steps, target.steps},
                {"faults", "kind", &Case::faults, faults::max_faults, fault_actions(target)},
                {"events", "kind", &Case::events, max_events},
                {"actors", "kind", &Case::actors, max_further_actors},
                {"schedule", "gate", &Case::schedule, max_switches, switch_actions(target)}};
  for (const ActorKind& actor : actors_of(target))
    schema.actors.actions.push_back({actor.name, actor.parameters});
  for (const std::string& relation : target.relations) {
    schema.cached.actions.push_back({relation,
                                     {block("first"), skewed("count", 1, 20'000).always(),
                                      among("stride", {1, 1, 2, 3, 5, 17}).always()},
                                     1,
                                     relation == target.relations.front()});
  }
  for (const EventKind& event : events_of(target)) {
    const bool is_own = find_named(target.events, event.name) != nullptr;
    const int weight = is_own ? 4 : event.action == EventAction::end_stream ? 2 : 1;
    schema.events.actions.push_back({event.name, address(target) + event.parameters, weight});
  }
  return schema;
}

Case completed_case(const Target& target, Case given) {
  given.target = target.name;
  given.sql = target.sql;
  given.fixture = with_defaults(target.fixture, given.fixture);
  const Schema schema = schema_of(target);
  for (const Section* section : schema.sections()) {
    for (Entry& entry : given.*section->entries)
      entry.values =
          with_defaults(find_named(section->actions, entry.kind)->parameters, entry.values);
  }
  return given;
}

Case example_of(const Target& target, Number scale) {
  return completed_case(target, target.example(scale));
}

}  // namespace streamcheck
