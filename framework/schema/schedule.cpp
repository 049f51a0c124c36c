#include "framework/schema/schedule.h"

#include <fmt/format.h>

#include "framework/model/names.h"

namespace streamcheck {
namespace {

// In the order of TurnCause and of Ending.
const std::vector<std::string> gate_names{"step", "block", "read", "staged"};
const std::vector<std::string> ending_names{"go-on", "cancel", "terminate"};

std::string describe_gate(const Switch& change, const std::string& actor,
                          const std::vector<std::string>& relations) {
  if (change.gate == TurnCause::step_gate)
    return fmt::format("before step {} of {}", change.step + 1, actor);
  const std::string block =
      fmt::format("block {} of {}{}", change.block, relations.at(change.relation),
                  change.attempt > 1 ? fmt::format(" (attempt {})", change.attempt) : "");
  if (change.gate == TurnCause::staged_gate)
    return fmt::format("while {}'s read of {} is staged and not yet submitted", actor, block);
  return change.gate == TurnCause::block_gate
             ? fmt::format("when {} is handed {}", actor, block)
             : fmt::format("while {}'s read of {} is held", actor, block);
}

}  // namespace

std::vector<Action> switch_actions(const Target& target) {
  constexpr Number last_step = 10'000;
  const Parameters who{uniform("actor", 0, max_further_actors)};
  const Parameters address{choice("relation", target.relations), block("block"),
                           uniform("attempt", 1, 1000)};
  const Parameters what{uniform("to", 0, max_further_actors), flag("stays"),
                        choice("then", ending_names)};
  return {{gate_names[0], who + Parameters{uniform("step", 1, last_step)} + what},
          {gate_names[1], who + address + what},
          {gate_names[2], who + address + what},
          {gate_names[3], who + address + what}};
}

std::vector<Switch> switches_of(const Case& tested, const std::vector<std::string>& relations) {
  std::vector<Switch> switches;
  for (const auto& [kind, values] : tested.schedule) {
    Switch& added = switches.emplace_back(
        Switch{.gate = static_cast<TurnCause>(position_of(gate_names, kind)),
               .actor = static_cast<int>(values.number("actor")),
               .to = static_cast<int>(values.number("to")),
               .step = static_cast<std::size_t>(values.number_or("step", 1) - 1),
               .block = static_cast<std::uint32_t>(values.number_or("block", 0)),
               .attempt = static_cast<std::uint32_t>(values.number_or("attempt", 0)),
               .stays = values.flag("stays"),
               .then = static_cast<Ending>(position_of(ending_names, values.word("then")))});
    if (values.contains("relation"))
      added.relation = static_cast<std::int8_t>(position_of(relations, values.word("relation")));
  }
  return switches;
}

std::string name_of_actor(const Case& tested, int actor) {
  if (actor == 0) return "the main session";
  if (actor == event_actor) return "another session";
  if (actor > std::ssize(tested.actors)) return fmt::format("session {}", actor + 1);
  const std::string& kind = tested.actors[actor - 1].kind;
  const bool is_noun = kind == "reader" || kind == "copy";
  return fmt::format("the {}{}{}", actor == 2 && kind == tested.actors[0].kind ? "second " : "",
                     kind, is_noun ? "" : " session");
}

std::string describe_schedule(const Case& tested, const std::vector<std::string>& relations) {
  std::vector<std::string> clauses;
  for (const Switch& change : switches_of(tested, relations)) {
    const std::string actor = name_of_actor(tested, change.actor);
    std::string& clause = clauses.emplace_back(fmt::format(
        "{}, {} runs", describe_gate(change, actor, relations), name_of_actor(tested, change.to)));
    if (change.stays) clause += " until its own read is done";
    if (change.then != Ending::go_on) {
      clause += fmt::format(", and then {} is {}", actor,
                            change.then == Ending::cancel ? "cancelled" : "terminated");
    }
  }
  return fmt::format("{}", fmt::join(clauses, "; "));
}

}  // namespace streamcheck
