#include "faults/holds.h"

#include <algorithm>

namespace streamcheck::faults {
namespace {

bool covers_a_point(const Holds& holds, const Read& read) {
  return std::any_of(
      holds.points.begin(), holds.points.begin() + holds.point_count, [&](const HoldPoint& point) {
        return point.actor == read.actor && read.overlaps(point.relation, point.block);
      });
}

HeldRead* claim_slot(Holds& holds) {
  for (int index = 0; index < max_held_reads; ++index) {
    std::int32_t vacant = HeldRead::vacant;
    if (!holds.slots[index].state.compare_exchange_strong(vacant, HeldRead::claimed)) continue;
    int used = holds.slots_ever_used;
    while (used <= index && !holds.slots_ever_used.compare_exchange_weak(used, index + 1)) continue;
    return &holds.slots[index];
  }
  return nullptr;
}

}  // namespace

HeldRead* hold(Holds& holds, const Read& read, const ReadOwner& owner, bool in_a_ring,
               bool delayed) {
  if (!holds.enabled || read.relation == no_relation || owner.is_exempt) return nullptr;
  const bool is_wanted =
      delayed ||
      (holds.every_read && (in_a_ring || owner.is_in_io_worker || covers_a_point(holds, read)));
  HeldRead* slot = is_wanted ? claim_slot(holds) : nullptr;
  if (slot == nullptr) return nullptr;
  slot->pid = getpid();
  slot->in_a_ring = in_a_ring;
  slot->delayed = delayed;
  slot->releases_before = holds.releases;
  slot->read = read;
  slot->state = HeldRead::held;
  if (holds.enabled) return slot;
  // The driver has made its last round meanwhile.
  slot->state = HeldRead::vacant;
  return nullptr;
}

}  // namespace streamcheck::faults
