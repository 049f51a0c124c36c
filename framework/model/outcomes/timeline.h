// What the two sides of a case did, in order, for people to read.
#pragma once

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
};

struct Timeline {
  std::vector<TimelineEntry> legacy;
  std::vector<TimelineEntry> streamified;
};

}  // namespace streamcheck
