// The facts about PostgreSQL by which two correct runs may differ in a way that no control shows.
#pragma once

#include <array>

namespace streamcheck {

enum class Excuse {
  unneeded_read,
  another_backend,
  what_is_cached,
  callback_sees_progress,
  parallel_workers,
  damaged_page,
  small_pool,
  major_versions,
};

inline const char* reason_of(Excuse excuse) {
  return std::array{
      "look-ahead may fail on a block that is never read without it",
      "another backend acted meanwhile, and look-ahead changes which pins and locks it meets",
      "which page an insertion takes, or whether it is kept, depends on what is cached",
      "the callback decides by what the consumer has done so far",
      "parallel or background workers share the blocks out by their timing",
      "the server zeroes or accepts a damaged page, in a map or when a setting says so",
      "the case is too large for its buffer pool or for our limits",
      "major versions lay out pages and do their work differently",
  }
      .at(static_cast<int>(excuse));
}

}  // namespace streamcheck
