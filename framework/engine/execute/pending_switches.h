// The switches of a schedule that a run has not reached yet.
#pragma once

#include <set>

#include "framework/engine/execute/turn_order.h"

namespace streamcheck {

class PendingSwitches {
 public:
  explicit PendingSwitches(std::vector<Switch> switches)
      : switches_(std::move(switches)), reads_at_gate_(switches_.size()) {}

  [[nodiscard]] const std::vector<Switch>& all() const { return switches_; }
  [[nodiscard]] bool are_all_reached() const;

  [[nodiscard]] std::optional<std::size_t> before_step(int actor, std::size_t step) const;
  // Counts the actor's held reads as attempts, each once however often it is shown.
  std::optional<std::size_t> at_held_reads(int actor, const std::vector<HeldReadView>& held);

  Switch reach(std::size_t index);

 private:
  std::vector<Switch> switches_;  // one that has been reached has no actor any more
  std::vector<std::set<std::uint32_t>> reads_at_gate_;
};

}  // namespace streamcheck
