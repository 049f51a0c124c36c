// What the two sides of a case did, in order, for people to read.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace streamcheck {

struct TimelineEntry {
  std::size_t step = 0;
  std::string kind;  // a trace mark's name, or "fault", "error" or "crash"
  std::string detail;
  int pins = -1;   // that the stream holds, or -1 where there is no stream
  int limit = -1;  // of its strategy, or -1 without one
  bool diverges = false;
  int actor = 0;
  struct Blocks {
    std::string relation;
    std::uint32_t first = 0;
    std::uint32_t count = 0;  // 0 if the entry is about none of a main fork
  } blocks;
};

struct Timeline {
  std::vector<TimelineEntry> legacy;
  std::vector<TimelineEntry> streamified;
};

}  // namespace streamcheck
