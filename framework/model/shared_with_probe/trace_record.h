// What the probe reports. Plain data, shared with in-server code.
#pragma once

#include <array>
#include <cstdint>

namespace streamcheck {

inline constexpr std::uint32_t no_block = 0xFFFFFFFF;

enum class Mark : std::uint8_t {
  begin,
  ask,        // the callback named `block`, or no_block for its end
  read,       // the stream asked the buffer manager for `count` blocks from `block`
  hand_over,  // next-buffer returned `block`
  exhausted,  // next-buffer returned InvalidBuffer
  reset,
  resume,
  end,
  visit,    // a block was read without a stream
  event,    // event number `count` happened
  cut,      // an event made next-buffer return InvalidBuffer in place of `block`
  abandon,  // under `exec` only: the stream's memory was freed without an end, as after an error
  pause,
  taken,  // the consumer took `block`, which the callback had named, with read_stream_next_block()
  meet,   // it is about to read `block`, and a held read of actor `count` is in the way
  turn,   // the driver gave the turn to actor `count`, for the TurnCause in `requested`
  release,  // the driver let the held read of `count` blocks from `block` go on
  fault,    // the case's fault number `count` has struck a call that is no read
};
inline constexpr std::array mark_names{
    "begin", "ask", "read",    "hand-over", "exhausted", "reset", "resume", "end",     "visit",
    "event", "cut", "abandon", "pause",     "taken",     "meet",  "turn",   "release", "fault"};

enum class TurnCause : std::int16_t { step_gate, block_gate, read_gate, staged_gate, wait, finish };

// The code that owns a stream and decides its strategy, where the probe can tell.
enum class Consumer : std::uint8_t { unknown, heap_scan, sample_scan, vacuum };
inline constexpr std::array consumer_names{"stream", "heap-scan", "sample-scan", "vacuum"};

enum class StrategyUse : std::uint8_t {
  current,
  missing,  // none, although the consumer has one
  stale,    // one that the consumer no longer has
  freed,
};

// What a stream is for, where the probe can tell.
enum class Work : std::uint8_t { unknown, maintenance, query };

// What a callback has done that batch mode forbids.
enum class BlockingCall : std::uint8_t { none, page_read, buffer_lock, lock, delay_point, batch };

struct TraceRecord {
  Mark mark;
  std::int8_t relation;  // index into the script's relations, or faults::no_relation
  std::uint8_t fork;     // a stream's. Only the main fork's direct reads are recorded
  Consumer consumer;
  StrategyUse strategy_use;  // read
  bool by_worker : 1;  // a parallel or background worker's, unless it stands in for the operation
  bool temporary : 1;
  bool simulated : 1;     // under the reference or the eager reader
  bool intact : 1;        // hand_over: a valid buffer of the stream's relation and fork
  bool needs_wait : 1;    // read
  bool synchronous : 1;   // read: the buffer manager is told so. begin: its settings ask for that
  bool advised : 1;       // read: the kernel is told of it. begin: its settings allow that
  bool single : 1;        // read: through StartReadBuffer, as the fast path does
  bool overlapped : 1;    // event: it waited for the consumer, so both went on
  bool after_rescan : 1;  // read: the consumer has been rescanned
  // hand_over, visit: since the block before, outside reads and the callback. ask: in the callback.
  bool checked_for_interrupts : 1;
  bool passed_a_delay_point : 1;
  bool maintenance : 1;        // begin: READ_STREAM_MAINTENANCE
  bool excludes_others : 1;    // begin: its relation is held in AccessExclusiveLock
  bool by_the_server : 1;      // begin: a launcher's or autovacuum's, which no client has asked for
  bool permanent : 1;          // hand_over, visit: BM_PERMANENT
  bool in_callback : 1;        // visit
  Work work;                   // begin
  BlockingCall blocking_call;  // ask
  std::int8_t actor;
  std::uint8_t callback;  // index into Control::callbacks
  std::uint16_t caller;   // begin, hand_over, visit: index into Control::callers
  std::uint16_t statement;
  std::uint32_t stream;
  std::uint32_t block;
  std::uint32_t data_hash;     // ask, hand_over: of the per-buffer data
  std::uint32_t scan_blocks;   // ask: the size that a heap scan takes its relation to have
  std::uint32_t reads_before;  // how many reads had been logged, to merge the two logs
  std::int32_t pins;           // that the stream holds afterwards
  std::int16_t ios;            // started and not waited for; for reset and end, those still claimed
  std::int16_t ios_before;     // reset, end
  std::int16_t count;          // read: blocks granted
  std::int16_t requested;      // read: blocks asked for
  std::int16_t pins_taken;     // read
  std::int16_t allowance;      // read: further pins the backend could have before it; -1 if unknown
  std::int16_t combine_limit;  // io_combine_limit at the time
  std::int16_t io_limit;       // begin: the reads in flight that its settings allow; 0 if unknown
  std::int32_t pin_limit;      // begin, read: of the strategy in use
  std::int32_t ring_blocks;    // begin, read, visit: 0 without a strategy
};

}  // namespace streamcheck
