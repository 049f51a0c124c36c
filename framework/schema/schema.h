// Every value that a case of one target may hold: the target's own, and those that all share.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "framework/schema/settings.h"

namespace streamcheck {

inline const std::vector<std::string> io_methods{"sync", "worker", "io_uring"};

struct Section {
  std::string name;
  std::string kind_key;  // the key that holds Entry::kind in a case file
  Entries Case::*entries;
  std::size_t limit;
  std::vector<Action> actions;
};

struct Schema {
  Parameters settings;
  Parameters fixture;
  Section cached;
  Section steps;
  Section faults;
  Section events;
  Section actors;
  Section schedule;

  [[nodiscard]] std::array<const Section*, 6> sections() const {
    return {&cached, &steps, &faults, &events, &actors, &schedule};
  }
};

Schema schema_of(const Target& target);

// The target's events, and those that every target has.
std::vector<EventKind> events_of(const Target& target);

// The target's example, with everything that it leaves out filled in.
Case example_of(const Target& target, Number scale);

// The same for a case of the target's own writing.
Case completed_case(const Target& target, Case given);

}  // namespace streamcheck
