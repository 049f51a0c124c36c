#include "framework/engine/generate/schedules.h"

#include "framework/engine/generate/aims.h"
#include "framework/engine/generate/value_generator.h"
#include "framework/evidence/runs.h"
#include "framework/formats/case_file.h"
#include "framework/model/stable_hash.h"
#include "framework/schema/actors.h"
#include "framework/schema/address.h"
#include "framework/schema/schema.h"

namespace streamcheck {
namespace {

// Where the operation can be parked.
struct Gate {
  std::string kind;
  Values address;
};

std::vector<Gate> block_gates_of(const Run& run, const Target& target) {
  constexpr Number last_visit = 1000;
  std::vector<Gate> gates;
  std::map<std::pair<int, Number>, Number> visits;
  for (const TraceRecord& record : run.trace) {
    if (!is_visit(record) || record.relation < 0 || record.by_worker) continue;
    const Number visit = ++visits[{record.relation, record.block}];
    if (visit > last_visit || record.block >= max_block_number) continue;
    gates.push_back({"block", address_of(record, target)});
    gates.back().address["attempt"] = visit;
  }
  return gates;
}

class ScheduleDraws : ValueGenerator {
 public:
  ScheduleDraws(const Execution& execution, const Target& target, const SideChoice& choice)
      : ValueGenerator(stable_hash("schedules " + format_case({execution.tested}, target))),
        execution_(execution),
        schema_(schema_of(target)),
        kinds_(actors_of(target)),
        sorts_(sorts_of_aims(execution.streamified.clean)),
        block_gates_(block_gates_of(execution.streamified.clean, target)),
        has_copy_(choice.can_be_copied && execution.script.effect == Effect::none &&
                  !execution.script.is_unique_in_the_cluster) {
    for (Aims& aims : sorts_)
      std::erase_if(aims, [](const Aim& aim) { return aim.read->fork != faults::Fork::main; });
    std::erase_if(sorts_, [](const Aims& aims) { return aims.empty(); });
  }

  [[nodiscard]] bool has_aims() const { return !sorts_.empty(); }

  // A reader wants a block of the path's own relation while the operation's read of it is held.
  Case sure_meeting() {
    case_ = execution_.tested;
    Aims aims;
    for (const Aims& sort : sorts_) aims += sort;
    const auto order = [](const Aim& aim) { return std::pair(aim.read->relation, aim.attempt); };
    const auto best = order(std::ranges::min(aims, {}, order));
    std::erase_if(aims, [&](const Aim& aim) { return order(aim) != best; });
    // The first and the last may be a metapage, or a block that only look-ahead read.
    const Aim aim = aims[aims.size() / 2];
    add_switch(0, read_gate(aim), add_reader(aim), false);
    return case_;
  }

  Case any_schedule() {
    case_ = execution_.tested;
    const Aim aim = any_of(any_of(sorts_));
    const Number shape = number_between(1, 8);
    if (shape > 6) {
      interrupt(aim);
      return case_;
    }
    const int other = add_reading_actor(aim);
    if (shape > 3) {
      lead(other, aim);
    } else {
      follow(other, aim);
    }
    if (one_in(2)) add_fault(aim);
    if (one_in(4)) add_third_actor(other, aim);
    return case_;
  }

 private:
  // The other meets a read of the operation's.
  void follow(int other, const Aim& aim) {
    Gate gate = read_gate(aim);
    if (aim.block % 5 == 4) gate.kind = "staged";
    add_switch(0, gate, other, one_in(2), one_in(4) ? "cancel" : "go-on");
    if (one_in(3)) add_switch(other, {"block", first_at(aim, aim.block)}, 0, one_in(2));
  }

  // The operation meets a read of the other's.
  void lead(int other, const Aim& aim) {
    const bool starts_midway = !block_gates_.empty() && one_in(3);
    add_switch(0, starts_midway ? block_gate_before(aim) : Gate{"step"}, other, true);
    const std::array<const char*, 4> endings{"go-on", "go-on", "cancel", "terminate"};
    add_switch(other, {"read", first_at(aim, aim.block)}, 0, one_in(2), any_of(endings));
  }

  // Something else happens at the worst moment.
  void interrupt(const Aim& aim) {
    const int other = add_actor_that(
        [](const ActorKind& kind) {
          return kind.role == Role::tidies || kind.role == Role::writes;
        },
        aim);
    // Only a switch at a block falls on the same point of both sides.
    std::vector<Gate> gates = block_gates_;
    const Value path = execution_.relations.front();
    if (!one_in(4))
      std::erase_if(gates, [&](const Gate& gate) { return gate.address.at("relation") != path; });
    add_switch(0, !gates.empty() && !one_in(3) ? any_of(gates) : read_gate(aim), other, true);
    const Number steps = std::ssize(execution_.script.steps);
    if (one_in(3)) {
      add_switch(other, {"step", {{"step", Number{2}}}}, 0, true);
      add_switch(0, {"step", {{"step", number_between(1, steps) + 1}}}, other, true);
    }
  }

  void add_third_actor(int other, const Aim& aim) {
    const int third =
        one_in(2)
            ? add_reading_actor(aim)
            : add_actor_that([](const ActorKind& kind) { return kind.role == Role::tidies; }, aim);
    const Number block = std::max<Number>(0, aim.block + number_between(-2, 2));
    add_switch(one_in(2) ? 0 : other, {one_in(2) ? "read" : "block", first_at(aim, block)}, third,
               one_in(2));
  }

  int add_reading_actor(const Aim& aim) {
    const auto is_targets_own = [](const ActorKind& kind) {
      return kind.role == Role::reads && kind.name != "reader";
    };
    if (std::ranges::any_of(kinds_, is_targets_own) && one_in(2))
      return add_actor_that(is_targets_own, aim);
    return has_copy_ && one_in(2) ? add_actor("copy", {}) : add_reader(aim);
  }

  int add_reader(const Aim& aim) {
    const Number before = std::min(aim.block, one_of({0, 0, 1, 3, 9}));
    return add_actor("reader", {{"relation", relation_of(aim)},
                                {"first", aim.block - before},
                                {"count", before + one_of({1, 1, 2, 5, 20, 70})},
                                {"streamed", !one_in(3)}});
  }

  int add_actor_that(bool (*fits)(const ActorKind&), const Aim& aim) {
    std::vector<const ActorKind*> weighted;
    for (const ActorKind& kind : kinds_) {
      if (fits(kind)) weighted.insert(weighted.end(), kind.role == Role::writes ? 3 : 1, &kind);
    }
    const ActorKind& kind = *any_of(weighted);
    Values values;
    for (const Parameter& parameter : kind.parameters) {
      values[parameter.name] = parameter.name == "relation"
                                   ? relation_of(aim)
                                   : value_of(parameter, {execution_.tested.settings});
    }
    return add_actor(kind.name, values);
  }

  int add_actor(const std::string& kind, const Values& values) {
    add(schema_.actors, kind, values);
    return static_cast<int>(case_.actors.size());
  }

  void add_switch(int actor, const Gate& gate, int to, bool stays, const char* then = "go-on") {
    Values values = gate.address;
    values.merge(
        Values{{"actor", Number{actor}}, {"to", Number{to}}, {"stays", stays}, {"then", then}});
    add(schema_.schedule, gate.kind, values);
  }

  void add_fault(const Aim& aim) {
    const std::array<const char*, 7> kinds{"eio",   "eio", "short-read", "short-read",
                                           "eintr", "eof", "corrupt"};
    Values values = address_of(*aim.read, aim.block, execution_.relations);
    values["persistent"] = one_in(3);
    if (case_.faults.size() < faults::max_faults) add(schema_.faults, any_of(kinds), values);
  }

  void add(const Section& section, const std::string& kind, const Values& values) {
    (case_.*section.entries)
        .push_back({kind, with_defaults(find_named(section.actions, kind)->parameters, values)});
  }

  [[nodiscard]] Value relation_of(const Aim& aim) const {
    return execution_.relations.at(aim.read->relation);
  }

  [[nodiscard]] Values first_at(const Aim& aim, Number block) const {
    return {{"relation", relation_of(aim)}, {"block", block}};
  }

  [[nodiscard]] Gate read_gate(const Aim& aim) const {
    Gate gate{"read", first_at(aim, aim.block)};
    gate.address["attempt"] = aim.attempt;
    return gate;
  }

  Gate block_gate_before(const Aim& aim) {
    const auto visit = std::ranges::find_if(block_gates_, [&](const Gate& gate) {
      return gate.address.number("block") == aim.block &&
             gate.address.at("relation") == relation_of(aim);
    });
    return block_gates_[number_between(0, std::max<Number>(0, visit - block_gates_.begin() - 1))];
  }

  const Execution& execution_;
  Schema schema_;
  std::vector<ActorKind> kinds_;
  std::vector<Aims> sorts_;
  std::vector<Gate> block_gates_;
  bool has_copy_;
  Case case_;
};

}  // namespace

Number affordable_schedules(const Execution& execution, Number plans) {
  // Each read up to the last switch is held, and costs a round through the driver.
  constexpr std::size_t most_reads = 400;
  constexpr Number plans_for_each = 4;
  const Run& run = execution.streamified.clean;
  if (run.reads.size() > most_reads) return 0;
  const auto share = static_cast<Number>(
      stable_hash(std::to_string(run.relations.front().blocks_before + run.steps.size())) %
      plans_for_each);
  return (plans + share) / plans_for_each;
}

std::vector<Case> aimed_schedules(const Execution& execution, const Target& target,
                                  const SideChoice& choice, Number count, bool must_meet) {
  if (count == 0 || !execution.tested.actors.empty() ||
      !why_no_actors(execution.script, execution.streamified.clean).empty())
    return {};
  ScheduleDraws draws(execution, target, choice);
  std::vector<Case> cases;
  while (draws.has_aims() && std::ssize(cases) < count)
    cases.push_back(must_meet && cases.empty() ? draws.sure_meeting() : draws.any_schedule());
  return cases;
}

}  // namespace streamcheck
