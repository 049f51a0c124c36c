#pragma once

#include "framework/model/outcomes/outcome.h"

namespace streamcheck::properties {

// By block, how often a callback named it and the consumer never took it.
inline std::map<std::uint32_t, int> unused_look_ahead(const std::vector<TraceRecord>& trace,
                                                      int relation) {
  std::map<std::uint32_t, int> unused;
  for (const TraceRecord& record : trace) {
    if (record.relation != relation || record.block == no_block) continue;
    if (record.mark == Mark::ask) ++unused[record.block];
    if (record.mark == Mark::hand_over) --unused[record.block];
  }
  return unused;
}

}  // namespace streamcheck::properties
