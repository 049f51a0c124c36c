// What bundled implementations share: the plainest callback, and the two checks on a stream's end.
#pragma once

#include "framework/probe/server_api.h"

extern "C" {
#include "catalog/catalog.h"
}

namespace streamcheck::probe {

// 18 has this as block_range_read_stream_cb(); 17 does not.
struct BlockRange {
  BlockNumber next;
  BlockNumber end;  // exclusive
};

inline BlockNumber next_block_in_range(ReadStream* /*stream*/, void* state, void* /*per_buffer*/) {
  auto* range = static_cast<BlockRange*>(state);
  return range->next < range->end ? range->next++ : InvalidBlockNumber;
}

// A consumer that knows a block is still to come must not take InvalidBuffer for the end.
inline Buffer next_buffer_or_error(ReadStream* stream, Relation relation, BlockNumber expected) {
  const Buffer buffer = read_stream_next_buffer(stream, nullptr);
  if (!BufferIsValid(buffer)) {
    elog(ERROR, "the read stream on \"%s\" ended before block %u",
         RelationGetRelationName(relation), expected);
  }
  return buffer;
}

inline void end_exhausted_stream(ReadStream* stream, Relation relation) {
  if (BufferIsValid(read_stream_next_buffer(stream, nullptr))) {
    elog(ERROR, "the read stream on \"%s\" has blocks left over",
         RelationGetRelationName(relation));
  }
  read_stream_end(stream);
}

}  // namespace streamcheck::probe
