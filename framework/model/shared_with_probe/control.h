// Memory shared by the driver and the probe. Plain data; the driver writes it only while the
// backends are idle or parked.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "faults/plan.h"
#include "framework/model/shared_with_probe/object_use.h"
#include "framework/model/shared_with_probe/sighting.h"
#include "framework/model/shared_with_probe/trace_record.h"

namespace streamcheck {

// Of Control, faults::Plan and, under --patch, CodePages.
inline constexpr std::array memory_fd_variables{"STREAMCHECK_CONTROL_FD", "STREAMCHECK_PLAN_FD",
                                                "STREAMCHECK_CODE_FD"};
// A server that `exec`'s command starts gets those from this socket, after the name of an I/O
// method.
inline constexpr const char* driver_socket_variable = "STREAMCHECK_SOCKET";
inline constexpr const char* notes_objects_setting = "streamcheck.notes_objects";
inline constexpr const char* crash_site_prefix = "streamcheck: the process crashes in ";
inline constexpr int max_events = 8;
inline constexpr int max_cached_ranges = 16;
inline constexpr int max_callbacks = 128;
inline constexpr int max_hooks = 128;
inline constexpr int max_switches = faults::max_hold_points;
inline constexpr int no_gate = -1;
inline constexpr std::size_t page_words = 2048;

// Actor 0 runs the target's operation. The last, the second backend, runs the SQL of events.
inline constexpr int max_further_actors = 2;
inline constexpr int event_actor = max_further_actors + 1;
inline constexpr int actor_count = event_actor + 1;
inline constexpr int no_actor = -1;

// Switched on like a mutant: changes proposed upstream, which show that current-strategy and
// clean-reset accept a correct patch.
inline constexpr const char* recreate_stream_fix = "fix/recreate-stream-on-rescan";
inline constexpr const char* abandon_reads_fix = "fix/abandon-reads-on-reset";

// Who answers read_stream_next_buffer().
enum class Reader : std::uint8_t {
  reference,  // one block at a time, no look-ahead
  real,
  eager,  // one block at a time, with the callback run as far ahead as a stream may
};

enum class EventAction : std::uint8_t { pass_turn, cancel, evict, failsafe, end_stream, stall };

// Where an event happens, or a schedule switches: when the actor is handed this block.
struct BlockGate {
  EventAction action;
  std::int8_t actor;
  std::int8_t relation;
  std::uint32_t block;
  std::uint32_t visits_left;  // it happens when this reaches 0
  bool is_at_staging;         // of its read, and not when it is handed over
};

struct ArmedRange {
  std::int8_t relation;
  std::uint32_t first;
  std::uint32_t count;
  std::uint32_t stride;
};

using Name = std::array<char, 136>;

struct WatchedRelation {
  Name name;
  bool temporary;
  std::uint32_t oid;
  std::uint32_t blocks;         // of the main fork, at the last prepare or inspect
  std::uint32_t started_dirty;  // blocks that the set-up has left in the pool
  std::uint32_t newly_cached;   // at the last inspect, not counting those that started cached
};

// What the operation's own backend did in the steps, besides reading.
struct CountedEffects {
  std::int64_t blocks_read;  // by PostgreSQL's I/O statistics, less the direct reads that were seen
  std::int64_t blocks_read_by_streams;
  std::int64_t hits_of_streams;
  std::int64_t cost_charged;  // to vacuum's balance, for the reads of streams
  std::int64_t least_cost;    // of those reads, had each been the cheaper of a hit and a miss
  std::uint32_t last_stream_before_an_abort;  // which rightly leaves streams without an end
  bool was_serializable;
  bool checked_for_a_conflict;      // with a transaction that wrote a row of a watched relation
  bool drew_random_numbers;         // or its set-up did, from the generator that SQL cannot seed
  bool caught_an_error;             // in a subtransaction
  bool counted_a_checksum_failure;  // in any process
  bool ran_out_of_io_handles;
  bool found_the_worker_queue_full;
  std::uint32_t map_visits;    // of the watched relations
  std::uint32_t other_visits;  // of any other, such as a catalog
};

struct Pool {
  std::int32_t buffers;
  std::int32_t allowance;  // one backend's fair share
  std::int32_t peak_pins;
};

// Where a callback, a caller or a frame lives, for the driver to name.
struct CodeOrigin {
  std::atomic<std::uint64_t> address;
  std::uint64_t offset;
  std::array<char, 496> module;
};

// PostgreSQL has no use for it.
inline constexpr int stack_signal = SIGVTALRM;

struct StackReport {
  std::atomic<bool> is_taken;
  std::atomic<int> depth;  // set last
  std::array<CodeOrigin, 48> frames;
};

struct HookUse {
  Name name;
  std::uintptr_t function;
  bool was_called;  // set by the hook's own machine code
};

// The text behind TraceRecord::statement, which under `exec` counts a stream's own statements.
struct StatementText {
  std::uint32_t stream;
  std::uint16_t number;
  std::array<char, 1018> text;
};

// What a backend reports that it waits for. The values are PostgreSQL's.
struct WaitReport {
  std::uint32_t event;
  std::uint32_t io_completion_event;  // for a read that another process is to finish
  std::uint32_t vacuum_delay_event;
  std::array<std::uint32_t, 3> awaited_read;  // a PgAioWaitRef
};

struct ActorState {
  std::int32_t pid;
  WaitReport wait;
  std::atomic<bool> parked;  // it sleeps until it has the turn
};

struct Control {
  // Outside a case's steps all of this is zero, so that fixtures and checks are read the legacy
  // way and never depend on the code under test.
  struct Mode {
    Reader reader;
    bool recording;
    Name bundled_target;
    Name mutant;
    bool under_exec;  // name each stream's statements, and keep evicting
    bool flushes_caches;
    bool notes_sightings;
  } mode;

  std::int32_t wake_fd;
  std::array<ActorState, actor_count> actors;
  faults::FutexWord turn;         // the one actor that may pass a gate
  std::atomic<int> reached_gate;  // at which it has given the turn back to the driver

  int relation_count;
  std::array<WatchedRelation, faults::max_relations> relations;
  bool keeps_dirty_pages;  // when the cache is set up
  int cached_count;
  std::array<ArmedRange, max_cached_ranges> cached;
  int gate_count;
  std::array<BlockGate, max_events + max_switches> gates;  // the case's events, then its switches

  Pool shared_pool;
  Pool local_pool;
  CountedEffects effects;
  std::int32_t pins_left;  // at the last inspect

  std::atomic<std::uint32_t> streams_begun;
  std::array<CodeOrigin, max_callbacks> callbacks;
  std::array<CodeOrigin, 509>
      callers;  // of the stream functions and ReadBuffer(), hashed by address
  std::atomic<std::uint32_t> callers_described;
  StackReport stack;
  faults::SharedLog<TraceRecord, 1U << 16U> trace;
  faults::SharedLog<Sighting, 1U << 14U> sightings;
  std::uint32_t runs_begun;  // or, while a test is recorded, statements

  faults::SharedLog<StatementText, 1U << 10U> statements;
  std::atomic<std::uint64_t> evictions;

  faults::SharedLog<ObjectUse, 1U << 12U> object_uses;

  std::array<std::atomic<std::int32_t>, 32> io_workers;  // their process ids
  std::array<std::int32_t, 32> leaving_io_workers;       // after a signal or an error

  int hook_count;
  std::array<HookUse, max_hooks> hooks;
};

}  // namespace streamcheck
