#pragma once

#include <sys/types.h>

#include <cstddef>

#include "faults/plan.h"

namespace streamcheck::faults {

// For a delay where no read is held, as under `exec`.
inline constexpr long delay_ns = 400'000;

// What must happen to one read.
struct Effect {
  std::size_t length = 0;  // at most what was asked for
  KindSet impossible_kinds = 0;
  int error = 0;
  bool delayed = false;
  HeldRead* held = nullptr;
  int flipped_count = 0;
  std::array<std::size_t, max_faults> flipped_bytes{};  // from the start of the read
};

// Applies each fault whose failure point fires, logs the read, and holds it if that is wanted.
Effect decide(Plan& plan, int fd, off_t offset, const void* into, std::size_t length,
              bool in_a_ring);

// Null while there is nothing to do.
Plan* armed_plan();

// Gives no_relation for a file that the case does not name.
std::int8_t watched_index(const Plan& plan, std::uint32_t file_number);

void note_that_a_fault_fired(Plan& plan);

}  // namespace streamcheck::faults
