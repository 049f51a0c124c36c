// Turns a case into what the probe and the fault library read from shared memory.
#pragma once

#include "framework/schema/schedule.h"
#include "framework/server/cluster.h"

namespace streamcheck {

// Which implementation runs.
struct Side {
  Reader reader = Reader::real;
  bool bundled = false;
  std::string mutant;
};

Name to_name(const std::string& text);
Control::Mode mode_of(const Side& side, const Target& target);

void watch_relations(Control& control, const Case& tested, const Target& target);
void arm_faults(faults::Plan& plan, const Entries& faults, const Target& target, Number try_number,
                bool lists_calls);
// The other way round, once the steps have run.
void take_calls(faults::Plan& plan, const Entries& faults, Run& run);

// An event that ends the steps with an error happens only in the faulted run.
Entries as_in_the_clean_run(Entries events, const Target& target);

struct PendingEvent {
  std::string sql;
  bool races = false;
  std::string origin;
};

// Gives one for each of the case's events, in order.
std::vector<PendingEvent> arm_events(Control& control, const Case& tested, const Target& target,
                                     bool with_disruptive);

// After the events: one gate for each switch, which is shut unless the switch is at a block or its
// staging.
void arm_block_gates(Control& control, const std::vector<Switch>& switches);

void give_turn(Control& control, int actor);

void disarm(Cluster& cluster);

}  // namespace streamcheck
