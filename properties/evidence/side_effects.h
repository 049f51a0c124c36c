// What a trace shows of the operation's side effects. Parallel workers and other actors are left
// out.
#pragma once

#include "framework/model/outcomes/outcome.h"

namespace streamcheck::properties {

enum class Pause { interrupt_check, delay_point };

struct Pacing {
  Number blocks = 0;
  Number unpaused = 0;  // blocks with no such pause since the one before
  Number streamed_unpaused = 0;
};

// A pause in the callback stands for one block, whenever that is handed over. The first block of a
// scan needs none.
Pacing pacing_of(const Run& run, int relation, Pause pause);

// By step and block: was it read with a ring, without one, or both? Reads
// that current-strategy refuses are left out.
using RingChoices = std::map<std::pair<std::size_t, std::uint32_t>, std::set<bool>>;
RingChoices ring_choices_of(const Run& run, int relation);

// The bounds that the trace and the disk's reads set to the I/O statistics.
struct ReadBounds {
  Number least = 0;  // distinct blocks from disk that a stream waited for, and no direct read
  Number most = 0;   // all for which a stream had to wait
};
ReadBounds read_bounds_of(const Run& run);

}  // namespace streamcheck::properties
