// The reference reader and the eager reader. Both take block numbers from a real stream with
// read_stream_next_block(), and read one block at a time as the legacy code did. They differ in
// how far the callback runs ahead of the consumer: not at all, or as far as a stream may.
#pragma once

#include "framework/probe/watch/stream.h"

namespace streamcheck::probe::simulated {

void begin(Stream& stream);
Buffer next_buffer(Stream& stream, void** per_buffer_data);
void reset(Stream& stream);
void pause(Stream& stream);
void resume(Stream& stream);
void end(Stream& stream);

// Where the callback is to write; read_stream_next_block() offers no space.
void* space_for_next_block(const Stream& stream);

}  // namespace streamcheck::probe::simulated
