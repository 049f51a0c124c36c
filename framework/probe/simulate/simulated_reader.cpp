#include "framework/probe/simulate/simulated_reader.h"

#include "framework/probe/driver_link.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/direct_reads.h"
#include "framework/probe/watch/strategies.h"

namespace streamcheck::probe {

struct SimulatedQueue {
  int look_ahead;  // blocks asked for beyond the one handed over
  int slots;
  int oldest;
  int length;
  bool callback_ended;
  BufferAccessStrategy stream_strategy;
  BlockNumber* blocks;
  char* per_buffer_data;
};

namespace simulated {
namespace {

// The server's own bound, without the backend's allowance, which only ever lowers it.
int furthest_legal_look_ahead(const Stream& stream) {
  const int limit = GetAccessStrategyPinLimit(stream.given_strategy);
  return std::clamp(std::min(longest_look_ahead(io_concurrency_of(stream)), limit), 1,
                    int{PG_INT16_MAX});
}

void* data_in_slot(const Stream& stream, int slot) {
  return stream.queue->per_buffer_data + slot * stream.per_buffer_bytes;
}

int next_free_slot(const SimulatedQueue& queue) {
  return (queue.oldest + queue.length) % queue.slots;
}

void fill(Stream& stream) {
  SimulatedQueue& queue = *stream.queue;
  while (!queue.callback_ended && queue.length <= queue.look_ahead) {
    const BlockNumber block = read_stream_next_block(stream.real, &queue.stream_strategy);
    queue.callback_ended = block == InvalidBlockNumber;
    if (queue.callback_ended) return;
    queue.blocks[next_free_slot(queue)] = block;
    ++queue.length;
  }
}

Buffer read_block(const Stream& stream, BlockNumber block) {
  const bool consumer_known = stream.consumer != Consumer::unknown;
  BufferAccessStrategy strategy =
      consumer_known ? current_strategy(stream) : stream.queue->stream_strategy;
  if (stream.recording) {
    TraceRecord record = record_of(stream, Mark::read);
    record.block = block;
    record.count = record.requested = 1;
    record.allowance = -1;
    describe_strategy(strategy, record);
    log_record(record);
  }
  if (stream.relation == nullptr) {
    return ReadBufferWithoutRelcache(stream.file, stream.fork, block, RBM_NORMAL, strategy,
                                     stream.persistence == RELPERSISTENCE_PERMANENT);
  }
  return read_unobserved(stream.relation, stream.fork, block, strategy);
}

}  // namespace

void begin(Stream& stream) {
  SimulatedQueue* queue = palloc0_object(SimulatedQueue);
  queue->look_ahead = stream.reader == Reader::eager ? furthest_legal_look_ahead(stream) : 0;
  queue->slots = queue->look_ahead + 1;
  queue->blocks = palloc_array(BlockNumber, queue->slots);
  queue->per_buffer_data = palloc_array(char, queue->slots* stream.per_buffer_bytes);
  stream.queue = queue;
}

Buffer next_buffer(Stream& stream, void** per_buffer_data) {
  fill(stream);
  SimulatedQueue& queue = *stream.queue;
  if (queue.length == 0) return InvalidBuffer;

  const int slot = queue.oldest;
  queue.oldest = (slot + 1) % queue.slots;
  --queue.length;
  *per_buffer_data = data_in_slot(stream, slot);
  return read_block(stream, queue.blocks[slot]);
}

void reset(Stream& stream) {
  stream.queue->length = 0;
  stream.queue->callback_ended = false;
}

void pause(Stream& stream) {
  stream.queue->callback_ended = true;
}

void resume(Stream& stream) {
  stream.queue->callback_ended = false;
}

void end(Stream& stream) {
  pfree(stream.queue->blocks);
  pfree(stream.queue->per_buffer_data);
  pfree(stream.queue);
}

void* space_for_next_block(const Stream& stream) {
  return data_in_slot(stream, next_free_slot(*stream.queue));
}

}  // namespace simulated
}  // namespace streamcheck::probe
