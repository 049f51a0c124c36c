// A held read is in flight as far as the server can tell, and is not made until the driver releases
// it. Its faults are decided when it is held, so it then completes, comes short or fails.
//
// A process that makes a blocking read sleeps in the wrapper. An io_uring entry stays with its
// submitter, which hands it to the kernel from a signal handler.
#pragma once

#include <csignal>
#include <span>

#include "faults/futex.h"
#include "faults/read.h"

namespace streamcheck::faults {

inline constexpr int max_held_reads = 512;
inline constexpr int max_hold_points = 8;
// PostgreSQL has no use for it.
inline constexpr int release_signal = SIGIO;

struct HeldRead {
  enum State : std::int32_t { vacant, claimed, held, released };

  FutexWord state;
  std::int32_t pid;
  bool in_a_ring;
  bool delayed;
  std::uint32_t releases_before;
  Read read;
};

struct HoldPoint {
  std::int8_t actor;
  std::int8_t relation;
  std::uint32_t block;
};

struct Holds {
  std::atomic<bool> enabled;  // then a delayed read is held
  // Also each read that its owner does not wait for at once, and any that covers a point.
  std::atomic<bool> every_read;
  int point_count;
  std::array<HoldPoint, max_hold_points> points;

  std::atomic<std::uint32_t> releases;
  std::atomic<int> slots_ever_used;
  std::array<HeldRead, max_held_reads> slots;

  std::span<HeldRead> used_slots() {
    return {slots.data(), static_cast<std::size_t>(slots_ever_used.load())};
  }
};

// Gives null for a read that is to be made at once.
HeldRead* hold(Holds& holds, const Read& read, const ReadOwner& owner, bool in_a_ring,
               bool delayed);

}  // namespace streamcheck::faults
