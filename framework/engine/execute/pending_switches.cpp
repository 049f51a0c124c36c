#include "framework/engine/execute/pending_switches.h"

namespace streamcheck {

bool PendingSwitches::are_all_reached() const {
  return std::ranges::all_of(switches_,
                             [](const Switch& change) { return change.actor == no_actor; });
}

std::optional<std::size_t> PendingSwitches::before_step(int actor, std::size_t step) const {
  for (std::size_t index = 0; index < switches_.size(); ++index) {
    const Switch& change = switches_[index];
    if (change.gate == TurnCause::step_gate && change.actor == actor && change.step == step)
      return index;
  }
  return {};
}

std::optional<std::size_t> PendingSwitches::at_held_reads(int actor,
                                                          const std::vector<HeldReadView>& held) {
  for (std::size_t index = 0; index < switches_.size(); ++index) {
    const Switch& change = switches_[index];
    if (change.gate != TurnCause::read_gate || change.actor != actor) continue;
    for (const HeldReadView& view : held) {
      if (view.read.actor != actor || !view.read.overlaps(change.relation, change.block)) continue;
      // Between two reads of one block lies the release of the first.
      reads_at_gate_[index].insert(view.releases_before);
      if (reads_at_gate_[index].size() == change.attempt) return index;
    }
  }
  return {};
}

Switch PendingSwitches::reach(std::size_t index) {
  const Switch change = switches_.at(index);
  switches_[index].actor = no_actor;
  return change;
}

}  // namespace streamcheck
