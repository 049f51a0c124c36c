// The short form of a bundled implementation, for a path whose streamification only swaps the read
// call. The server's own loop
//
//   blocks = RelationGetNumberOfBlocks(relation);
//   for (block = first; block < blocks; block++)
//     buffer = ReadBufferExtended(relation, MAIN_FORKNUM, block, RBM_NORMAL, strategy);
//
// keeps running, and its reads are answered from a real stream over the same range.
#pragma once

#include "framework/probe/driver_link.h"
#include "framework/probe/versions.h"

namespace streamcheck::probe {

inline constexpr int whole_vacuum_flags =
    READ_STREAM_MAINTENANCE | READ_STREAM_FULL | READ_STREAM_USE_BATCHING;

struct RangeLoop {
  const char* target;
  int flags;
  BlockNumber first_block;
};

void begin_range_loop(const RangeLoop& loop, Oid relation);
void end_range_loop();

// Runs server code. On the target's bundled side, its first such loop over `relation` is
// streamified.
template <typename ServerCode>
auto with_streamed_loop(const RangeLoop& loop, Oid relation, ServerCode server_code) {
  if (!bundled(loop.target)) return server_code();
  begin_range_loop(loop, relation);
  const auto result = server_code();
  end_range_loop();
  return result;
}

// Gives InvalidBuffer for a read that is not the loop's.
Buffer answer_from_range_loop(Relation relation, BlockNumber block, BufferAccessStrategy strategy);

}  // namespace streamcheck::probe
