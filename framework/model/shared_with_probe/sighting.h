// What the operation does besides reading its blocks. Plain data, shared with in-server code.
#pragma once

#include <cstdint>

namespace streamcheck {

struct Sighting {
  enum Kind : std::uint8_t {
    dirtied,
    hinted,
    lock,            // held at a commit; `number` is its mode
    predicate_lock,  // the same; `number` is its offset, and `block` no_block for the relation
    progress,        // as a command ends; `block` counts the parameters, and `number` is the value
  };

  Kind kind;
  std::int8_t relation;  // index into the script's relations, or faults::no_relation
  std::uint8_t fork;
  std::uint32_t block;
  std::int64_t number;

  bool operator==(const Sighting&) const = default;
};

constexpr std::int64_t place_of_page(std::int64_t relation, std::int64_t fork, std::int64_t block) {
  return relation << 40 | fork << 32 | block;
}

}  // namespace streamcheck
