#include "framework/engine/execute/turn_order.h"

#include <utility>

namespace streamcheck {
namespace {

// Not by slot, since I/O workers race for those.
std::optional<HeldReadView> oldest_of(const std::vector<HeldReadView>& reads) {
  if (reads.empty()) return {};
  return std::ranges::min(reads, {}, [](const HeldReadView& held) {
    return std::tuple(held.delayed, held.releases_before, held.read.relation, held.read.fork,
                      held.read.first_block);
  });
}

}  // namespace

bool TurnOrder::take(const Switch& change) {
  operation_is_reading_ |= current_ == 0 && change.gate != TurnCause::step_gate;
  const int to = change.to;
  if (to == current_ || !present_[to] || (begun_[to] && !unfinished_[to])) return false;
  if (writers_[to] && !operation_is_reading_) return false;
  begun_[to] = unfinished_[to] = true;
  stays_[to] = change.stays;
  givers_.at(to) = current_;
  // The driver needs the operation's connection for the rest of the case.
  endings_.at(current_) =
      current_ == 0 && change.then == Ending::terminate ? Ending::cancel : change.then;
  current_ = to;
  return true;
}

void TurnOrder::start_event() {
  unfinished_[event_actor] = stays_[event_actor] = true;
  current_ = event_actor;
}

void TurnOrder::finish() {
  unfinished_[current_] = false;
  current_ = next_among(unfinished_).value_or(no_actor);
}

Ending TurnOrder::take_ending() {
  return std::exchange(endings_.at(current_), Ending::go_on);
}

WayOn TurnOrder::way_on(const Standstill& standstill) const {
  std::vector<HeldReadView> own = standstill.held;
  std::erase_if(own, [&](const HeldReadView& held) { return held.read.actor != current_; });
  if (!own.empty()) return {oldest_of(own)};
  if (stays_[current_] && !standstill.held.empty()) return {oldest_of(standstill.held)};
  // An event's timer or checkpoint ends by itself, and the operation waits for the whole event.
  if (current_ == event_actor && !standstill.waits_for_a_lock) return {};

  ActorSet able = standstill.ready;
  for (const HeldReadView& held : standstill.held) able[held.read.actor] = true;
  if (const std::optional<int> next = next_among(able & unfinished_)) return {{}, next};
  return {oldest_of(standstill.held)};
}

std::optional<int> TurnOrder::next_among(ActorSet able) const {
  able[current_] = false;
  if (able[givers_.at(current_)]) return givers_.at(current_);
  for (int actor = 0; actor < actor_count; ++actor) {
    if (able[actor]) return actor;
  }
  return {};
}

}  // namespace streamcheck
