// What the probe knows about one open stream. All of it comes from calls going in and out.
#pragma once

#include "framework/probe/watch/pacing.h"

namespace streamcheck::probe {

struct SimulatedQueue;

// What a stream has asked of the buffer manager since it began.
struct SeenReads {
  uint64 reads;
  uint64 blocks;
  uint64 waits;           // in which a read was synchronous, or not yet done
  uint64 needless_waits;  // in which an asynchronous one was done
};

struct Stream {
  ReadStream* real;
  MemoryContext context;
  std::uint32_t id;
  Reader reader;
  bool recording;

  Relation relation;  // null for a stream on an SMgrRelation
  RelFileLocator file;
  ForkNumber fork;
  char persistence;
  std::int8_t watched;  // index into Control::relations
  int flags;

  ReadStreamBlockNumberCB callback;
  void* callback_data;
  std::size_t per_buffer_bytes;
  std::uint8_t callback_index;

  Consumer consumer;
  HeapScanDesc scan;  // whose strategy the stream must follow, if any
  bool rescanned;
  bool failsafe_at_begin;
  BufferAccessStrategy given_strategy;
  List* freed_strategies;

  int pins;
  List* ios;      // each ReadBuffersOperation that was started and not waited for
  bool draining;  // inside reset or end
  bool busy;      // inside a stream function, whose own calls of the others are not the consumer's

  bool in_callback;
  struct {
    bool is_submitted;
    bool is_left;
    BlockingCall breach;
  } batch;                    // in this call of the callback
  bool consumer_takes_block;  // inside its own call of read_stream_next_block()
  bool callback_was_asked;    // during that call

  Pace pace_at_last_block;
  SeenReads seen;

  bool must_end_early;  // after an end-stream event
  bool ended_early;

  SimulatedQueue* queue;  // under the reference and eager readers

  // Under `exec`.
  mutable std::uint16_t statement;
  mutable TimestampTz statement_started;

  // For mutants alone.
  BlockNumber blocks_at_begin;
  BlockNumber highest_asked;
  bool given_up;
  bool met_another_actor;

  Stream* next_open;
};

// The stream whose own code is running. Null inside its callback, which is the consumer's code.
extern Stream* running_stream;

// Allocated beside the real stream, and forgotten with its memory context if it never sees end.
Stream* open_stream();
void close_stream(Stream* stream);
Stream* find_stream(const ReadStream* real);
Stream* first_open_stream();
bool is_in_a_callback();

// A stream may give a read up without waiting for it. This is called when it starts a read or drops
// a pin in reset or end, since its operations are reused, and freed by the time that end returns.
void forget_abandoned_ios(Stream& stream);

// By the settings of the session and the tablespace.
int io_concurrency_of(const Stream& stream);

// By the server's settings and the stream's flags.
bool may_advise_the_kernel(const Stream& stream);

// A record with everything that is true of the stream as a whole.
TraceRecord record_of(const Stream& stream, Mark mark);

}  // namespace streamcheck::probe
