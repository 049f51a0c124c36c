// The places in a clean run at which faults and switches can be aimed.
#pragma once

#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

inline constexpr Number last_aimed_attempt = 3;

// One block of one read.
struct Aim {
  const faults::Read* read;
  Number block;
  Number attempt;

  [[nodiscard]] bool is_last() const { return block + 1 == read->end_block; }
};
using Aims = std::vector<Aim>;

// By sort of place, such as the middle of a combined read. No sort is empty. Each is in the order
// of its blocks, since I/O workers log their reads in any order.
// Where a changed line ran, most sorts hold the reads that it made or waited for, or later ones.
std::vector<Aims> sorts_of_aims(const Run& run);

// By the clean run, in which a changed line has run.
bool may_end_it_before_the_patch(const Entry& fault, const Execution& execution);

// A few visits at which an event would come just before changed code runs, or else the first.
std::vector<TraceRecord> visits_before_the_patch(const Run& run);

}  // namespace streamcheck
