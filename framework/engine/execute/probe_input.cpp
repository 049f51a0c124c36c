#include "framework/engine/execute/probe_input.h"

#include <limits>

#include "framework/schema/address.h"
#include "framework/schema/schema.h"

namespace streamcheck {
namespace {

std::uint32_t count_in(const Entry& entry, const std::string& name) {
  return static_cast<std::uint32_t>(entry.values.number(name));
}

bool is_disruptive(const EventKind& kind) {
  return kind.action == EventAction::cancel || kind.action == EventAction::end_stream;
}

}  // namespace

Name to_name(const std::string& text) {
  Name name{};
  text.copy(name.data(), name.size() - 1);
  return name;
}

Control::Mode mode_of(const Side& side, const Target& target) {
  return {side.reader, true, to_name(side.bundled ? target.name : ""), to_name(side.mutant)};
}

void watch_relations(Control& control, const Case& tested, const Target& target) {
  control.relation_count = 0;
  for (const std::string& name : target.relations) {
    control.relations.at(control.relation_count++) = {to_name(name)};
  }
  control.cached_count = 0;
  for (const Entry& range : tested.cached) {
    control.cached.at(control.cached_count++) = {relation_index(target, range.kind),
                                                 count_in(range, "first"), count_in(range, "count"),
                                                 count_in(range, "stride")};
  }
}

void arm_faults(faults::Plan& plan, const Entries& faults, const Target& target, Number try_number,
                bool lists_calls) {
  plan.fault_count = 0;
  plan.has_fired = false;
  plan.struck = {};
  plan.watched_sites = lists_calls ? ~0U : 0;
  plan.calls.is_wanted = lists_calls;
  plan.calls.place_count = 0;
  ++plan.calls.run;
  for (const Entry& fault : faults) {
    const Values& values = fault.values;
    const bool is_gone = tries_struck_by(fault) < try_number;
    if (!is_gone) plan.watched_sites |= bit_of(row_of(fault).site);
    plan.attempts_seen.at(plan.fault_count) = 0;
    faults::PlannedFault& planned = plan.faults.at(plan.fault_count++) = {
        .kind = kind_of(fault),
        .persistent = values.contains("persistent") && values.flag("persistent")};
    if (is_of_a_read(fault)) {
      planned.relation = relation_index(target, values.word("relation"));
      planned.fork = fork_of(fault);
      planned.mid_block = ends_inside_a_block(fault);
      planned.block = count_in(fault, "block");
      planned.attempt = count_in(fault, "attempt");
    } else {
      planned.attempt = count_in(fault, "call");
      planned.variant = variant_number_of(fault);
      planned.after_another = values.flag("after_another");
      values.word("place").copy(planned.place.data(), planned.place.size() - 1);
    }
    // It keeps its place, by which a run tells what has fired.
    if (is_gone) planned.attempt = std::numeric_limits<std::int32_t>::max();
  }
}

void take_calls(faults::Plan& plan, const Entries& faults, Run& run) {
  const std::size_t places =
      std::min<std::size_t>(plan.calls.place_count, plan.calls.places.size());
  run.calls.assign(plan.calls.places.begin(), plan.calls.places.begin() + places);
  // Processes add theirs in any order.
  std::ranges::sort(run.calls, {}, [](const faults::CallsAtPlace& calls) {
    return std::pair(calls.site, calls.name);
  });
  run.failed_calls.clear();
  for (std::size_t index = 0; index < static_cast<std::size_t>(plan.fault_count); ++index) {
    if (plan.struck.at(index).has_fired)
      run.failed_calls.push_back({index, kind_of(faults.at(index)),
                                  variant_of(faults.at(index)).sqlstate, plan.struck.at(index)});
  }
}

Entries as_in_the_clean_run(Entries events, const Target& target) {
  std::erase_if(events, [kinds = events_of(target)](const Entry& event) {
    return is_disruptive(*find_named(kinds, event.kind));
  });
  return events;
}

std::vector<PendingEvent> arm_events(Control& control, const Case& tested, const Target& target,
                                     bool with_disruptive) {
  const std::vector<EventKind> kinds = events_of(target);
  std::vector<PendingEvent> pending;
  control.gate_count = 0;
  for (const Entry& event : tested.events) {
    const EventKind& kind = *find_named(kinds, event.kind);
    pending.push_back({kind.sql ? kind.sql(tested, event.values) : "", kind.races, kind.origin});
    const bool left_out =
        (kind.sql && pending.back().sql.empty()) || (is_disruptive(kind) && !with_disruptive);
    control.gates.at(control.gate_count++) = {
        kind.action, 0, relation_index(target, event.values.word("relation")),
        count_in(event, "block"), left_out ? 0 : count_in(event, "attempt")};
  }
  return pending;
}

void arm_block_gates(Control& control, const std::vector<Switch>& switches) {
  for (const Switch& change : switches) {
    const bool is_at_staging = change.gate == TurnCause::staged_gate;
    control.gates.at(control.gate_count++) = {
        EventAction::pass_turn,
        static_cast<std::int8_t>(change.actor),
        change.relation,
        change.block,
        is_at_staging || change.gate == TurnCause::block_gate ? change.attempt : 0,
        is_at_staging};
  }
}

void give_turn(Control& control, int actor) {
  control.turn = actor;
  faults::wake_sleepers(control.turn);
}

void disarm(Cluster& cluster) {
  cluster.control().mode = {};
  cluster.control().gate_count = 0;
  cluster.plan().armed = false;
}

}  // namespace streamcheck
