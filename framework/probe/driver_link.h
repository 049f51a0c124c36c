// What the driver has asked of this process, and the way to report back.
#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

extern Control* control;
extern faults::Plan* plan;

void attach_to_driver();

// The second backend only makes events happen, and is never under test.
inline const Control::Mode& mode() {
  static constexpr Control::Mode idle{};
  return MyProcPid == control->actors[event_actor].pid ? idle : control->mode;
}

// Is this target's bundled implementation the side being run?
inline bool bundled(std::string_view target) {
  return target == mode().bundled_target.data();
}

bool mutant_point_fails(const char* name);

// Is this seeded bug switched on? Each is a libfiu failure point.
inline bool mutant(const char* name) {
  return mode().mutant[0] != '\0' && mutant_point_fails(name);
}

// A parallel worker counts as its leader, and any process that is no actor as the first.
std::int8_t actor_of(const PGPROC* process);

// A parallel or background worker that does not stand in for an actor, and so passes no gate.
inline bool is_a_helper() {
  return AmBackgroundWorkerProcess() && MyProcPid != control->actors[0].pid;
}

void log_record(TraceRecord record);

}  // namespace streamcheck::probe
