// What a statement of a recorded test does with a user's object. Plain data, shared with in-server
// code.
#pragma once

#include <array>
#include <cstdint>

namespace streamcheck {

struct ObjectUse {
  // The last three are of a relation with storage, in the order of what matters more to us.
  enum Kind : std::uint8_t { looked_up, changed, created, opened, read, streamed };

  Kind kind;
  bool is_a_table;  // opened: an ordinary one
  bool writes;      // changed: surely, and not only by the mode of a lock such as amcheck takes
  std::uint8_t callback;       // streamed: index into Control::callbacks
  std::uint32_t oid;           // streamed: 0 for a catalog, or a stream without a Relation
  std::uint32_t table;         // opened: of an index or a TOAST table
  std::array<char, 136> name;  // opened: as a SQL target names it
};

}  // namespace streamcheck
