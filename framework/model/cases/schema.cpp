#include "framework/model/cases/schema.h"

#include "framework/model/cases/actors.h"
#include "framework/model/cases/schedule.h"
#include "framework/model/names.h"

namespace streamcheck {
namespace {

constexpr std::size_t max_steps = 400;

Parameter up_to(Number max, Parameter parameter) {
  parameter.max = max;
  return parameter;
}

Parameters address(const Target& target) {
  return {choice("relation", target.relations), block("block"), among("attempt", {1, 1, 2, 3})};
}

std::vector<Action> fault_actions(const Target& target) {
  const Parameters shared =
      address(target) + Parameters{choice("fork", {"main", "main", "main", "vm", "fsm"}),
                                   flag("persistent").always()};
  std::vector<Action> actions;
  actions.reserve(faults::kind_names.size());
  for (const char* kind : faults::kind_names) actions.push_back({kind, shared, 2});
  Action& short_read = actions[static_cast<int>(faults::Kind::short_read)];
  short_read.parameters.push_back(flag("mid_block"));
  short_read.weight = 6;
  actions[static_cast<int>(faults::Kind::eio)].weight = 3;
  return actions;
}

}  // namespace

const Parameters& server_settings() {
  static const Parameters settings{
      up_to(131'072, among("shared_buffers", {128, 16, 32, 64, 256, 512, 1024, 1024, 2048, 2048,
                                              4096, 4096, 16384, 16384}))
          .always(),
      among("max_connections", {5, 20, 100, 300}),
      up_to(131'072, among("temp_buffers", {100, 100, 128, 256, 1024})),
      choice("debug_io_direct", {"", "", "data"}),
      among("io_max_combine_limit", {128, 32, 16, 4, 1}),
      among("io_max_concurrency", {1, 2, 8, 64}),
      among("io_workers", {1, 2, 3, 8}),
  };
  return settings;
}

const Parameters& session_settings() {
  static const Parameters settings{
      among("effective_io_concurrency", {0, 1, 2, 4, 16, 64, 1000}),
      among("maintenance_io_concurrency", {0, 1, 2, 4, 16, 64, 1000}),
      among("io_combine_limit", {1, 2, 3, 4, 8, 16, 32, 128}),
      among("vacuum_buffer_usage_limit", {0, 128, 256, 2048}),
  };
  return settings;
}

std::string setting_text(const Value& value) {
  const auto* number = std::get_if<Number>(&value);
  return number != nullptr ? std::to_string(*number) : std::get<std::string>(value);
}

std::vector<EventKind> events_of(const Target& target) {
  std::vector<EventKind> events = target.events;
  events.push_back({"cancel", {}, EventAction::cancel});
  events.push_back({"evict", {}, EventAction::evict});
  if (target.has_bundled_implementation)
    events.push_back({"end-stream", {}, EventAction::end_stream});
  return events;
}

Schema schema_of(const Target& target) {
  Schema schema{server_settings() + session_settings(),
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

Case example_of(const Target& target, Number scale) {
  Case example = target.example(scale);
  example.target = target.name;
  example.sql = target.sql;
  example.fixture = with_defaults(target.fixture, example.fixture);
  for (Entry& step : example.steps) {
    step.values = with_defaults(find_named(target.steps, step.kind)->parameters, step.values);
  }
  return example;
}

}  // namespace streamcheck
