// Which actor runs next, and which held read goes on. It knows no server.
//
// The schedule's switches come first. Beyond them the order is fixed: the turn goes back to the
// actor that gave it, or else to the lowest that can go on, and reads go on oldest first.
#pragma once

#include <bitset>

#include "framework/schema/schedule.h"

namespace streamcheck {

using ActorSet = std::bitset<actor_count>;

struct HeldReadView {
  int slot = 0;
  bool delayed = false;
  std::uint32_t releases_before = 0;
  faults::Read read;
};

// The server as it is when all its processes sleep, and the actor that has the turn waits.
struct Standstill {
  std::vector<HeldReadView> held;
  ActorSet ready;  // parked at a gate, or between two steps
  bool waits_for_a_lock = false;
};

// With neither, only the server can end the wait.
struct WayOn {
  std::optional<HeldReadView> release;
  std::optional<int> next_actor;
};

class TurnOrder {
 public:
  // `present` have steps. A writer begins only once the operation is reading, as an event does.
  TurnOrder(ActorSet present, ActorSet writers) : present_(present), writers_(writers) {}

  // no_actor once all that have begun have finished.
  [[nodiscard]] int current() const { return current_; }
  [[nodiscard]] bool has_begun(int actor) const { return begun_[actor]; }
  [[nodiscard]] bool is_alone() const { return unfinished_.count() == 1; }

  // At a gate of the current actor. Gives false if the other is absent or has finished.
  bool take(const Switch& change);
  void start_event();
  void finish();
  void pass_to(int actor) { current_ = actor; }

  // What a switch has left for the current actor. It is given once.
  Ending take_ending();

  [[nodiscard]] WayOn way_on(const Standstill& standstill) const;

 private:
  [[nodiscard]] std::optional<int> next_among(ActorSet able) const;

  ActorSet present_;
  ActorSet writers_;
  ActorSet begun_{1};
  ActorSet unfinished_{1};
  ActorSet stays_;
  std::array<int, actor_count> givers_{};
  std::array<Ending, actor_count> endings_{};
  int current_ = 0;
  bool operation_is_reading_ = false;
};

}  // namespace streamcheck
