// The short form of a bundled implementation, for a path whose streamification only swaps the read
// call. The server's own loop
//
//   blocks = RelationGetNumberOfBlocks(relation);
//   for (block = first; block < blocks; block++)
//     buffer = ReadBufferExtended(relation, MAIN_FORKNUM, block, RBM_NORMAL, strategy);
//
// keeps running, and its reads are answered from a real stream over the same range.
#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

struct RangeLoop {
  int flags;
  BlockNumber first_block;

  // The slips of a patch author, for mutants.
  int size_error = 0;    // added to the size that the loop measures
  int stream_shift = 0;  // added to the stream's range but not to the loop's
  bool drops_strategy = false;
};

void begin_range_loop(const RangeLoop& loop, Oid relation);
void end_range_loop();

// Runs server code with its first such loop over `relation` streamified. With InvalidOid, the
// relation is the first one that the code measures.
template <typename ServerCode>
auto with_streamed_loop(const RangeLoop& loop, Oid relation, ServerCode server_code) {
  begin_range_loop(loop, relation);
  const auto result = server_code();
  end_range_loop();
  return result;
}

// Gives InvalidBuffer for a read that is not the loop's.
Buffer answer_from_range_loop(Relation relation, BlockNumber block, BufferAccessStrategy strategy);

}  // namespace streamcheck::probe
