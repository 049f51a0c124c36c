// Seeded bugs of the stream and the buffer manager. They sit between the monitor and the server's
// functions, so they work on any install and the monitor sees them only by their effects. With no
// mutant switched on, each of these functions passes its call on unchanged.
#pragma once

#include "framework/probe/driver_link.h"
#include "framework/probe/watch/stream.h"

namespace streamcheck::probe::mutants {

// Catalog scans are spared, so that a mutant breaks the case and not the connection.
inline bool is_active_on(const Stream& stream, const char* name) {
  const bool under_test = mode().under_exec ? stream.relation != nullptr &&
                                                  stream.relation->rd_id >= FirstNormalObjectId
                                            : stream.watched != faults::no_relation;
  return under_test && mutant(name);
}

BufferAccessStrategy strategy_at_begin(Stream& stream);
BlockNumber block_from_callback(Stream& stream, BlockNumber block);
Buffer next_buffer(Stream& stream, void** per_buffer_data, decltype(read_stream_next_buffer)* real);
void shorten_read(const Stream& stream, int& blocks);
bool consumer_forgets_reset(const Stream& stream);
void drain(Stream& stream, Mark reset_or_end, void (*real)(ReadStream*));
bool skips_wait(const Stream& stream, ReadBuffersOperation& operation);
void before_read_is_seen(const Stream& stream, ReadBuffersOperation& operation);

template <typename Start>
bool start_read(const Stream& stream, ReadBuffersOperation& operation, Start start) {
  if (!is_active_on(stream, "buffers-bypass-ring")) return start();
  BufferAccessStrategy strategy = operation.strategy;
  operation.strategy = nullptr;
  const bool needs_wait = start();
  operation.strategy = strategy;
  return needs_wait;
}

}  // namespace streamcheck::probe::mutants
