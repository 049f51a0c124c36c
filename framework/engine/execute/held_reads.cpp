#include "framework/engine/execute/held_reads.h"

namespace streamcheck {

void arm_holds(faults::Holds& holds, bool delayed_reads, bool every_read,
               const std::vector<Switch>& switches) {
  holds.point_count = 0;
  for (const Switch& change : switches) {
    if (change.gate != TurnCause::read_gate) continue;
    holds.points.at(holds.point_count++) = {static_cast<std::int8_t>(change.actor), change.relation,
                                            change.block};
  }
  holds.releases = 0;
  holds.every_read = every_read;
  holds.enabled = delayed_reads || every_read;
}

std::optional<std::vector<HeldReadView>> held_reads(faults::Holds& holds) {
  std::vector<HeldReadView> held;
  int slot = 0;
  for (const faults::HeldRead& read : holds.used_slots()) {
    const std::int32_t state = read.state;
    if (state == faults::HeldRead::held) {
      held.push_back({slot, read.delayed, read.releases_before, read.read});
    } else if (state != faults::HeldRead::vacant) {
      return {};
    }
    ++slot;
  }
  return held;
}

void release(faults::Holds& holds, int slot) {
  faults::HeldRead& read = holds.slots.at(slot);
  const pid_t submitter = read.in_a_ring ? read.pid : 0;
  ++holds.releases;
  std::int32_t held = faults::HeldRead::held;
  if (!read.state.compare_exchange_strong(held, faults::HeldRead::released)) return;
  if (submitter != 0) {
    kill(submitter, faults::release_signal);
  } else {
    faults::wake_sleepers(read.state);
  }
}

void stop_holding(faults::Holds& holds) {
  holds.every_read = false;
  holds.enabled = false;
  for (int slot = 0; slot < holds.slots_ever_used; ++slot) {
    if (holds.slots.at(slot).state == faults::HeldRead::held) release(holds, slot);
  }
}

}  // namespace streamcheck
