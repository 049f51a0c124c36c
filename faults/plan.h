// The fault plan: memory shared by the driver, which fills it, and every server process.
//
// The fault of a read names a relation, fork and block, and an attempt: the n-th read that covers
// that block, whichever process makes it. That of any other call names a place and the n-th call
// there. Of files, only those of the watched relations can fail. WAL never does.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "faults/calls.h"
#include "faults/holds.h"
#include "faults/shared_log.h"

namespace streamcheck::faults {

// Under `exec`, the fault library loads this probe into a postmaster that runs this program.
inline constexpr const char* probe_variable = "STREAMCHECK_PROBE";
inline constexpr const char* program_variable = "STREAMCHECK_POSTGRES";
inline constexpr std::uint32_t block_bytes = 8192;
inline constexpr int max_relations = 16;
inline constexpr int max_faults = 16;

struct PlannedFault {
  Kind kind;
  std::int8_t relation;  // index into Plan::file_numbers
  Fork fork;
  bool persistent;  // also on every later attempt
  bool mid_block;   // a short read ends inside the block, not after it
  std::uint32_t block;
  std::uint32_t attempt;  // or the number of the call

  std::uint8_t variant;
  bool after_another;  // calls are counted from when another fault has fired
  PlaceName place;     // empty for any
};

struct Plan {
  std::atomic<bool> armed;
  std::uint32_t segment_blocks;
  std::array<std::atomic<std::uint32_t>, max_relations> file_numbers;

  int fault_count;
  std::array<PlannedFault, max_faults> faults;
  std::array<std::atomic<std::uint32_t>, max_faults> attempts_seen;
  std::atomic<bool> has_fired;
  std::atomic<bool> has_faked_a_full_disk;

  unsigned watched_sites;  // bit_of(Site), for those whose calls are listed or may be struck
  CallList calls;
  std::array<StruckCall, max_faults> struck;

  // Cuts and delays reads of every relation, watched or not. A correct server hides both.
  bool disturb_everything;
  std::uint64_t disturbance_seed;

  KindSet kinds_without_io_uring;  // those that the kernel cannot produce

  Holds holds;
  SharedLog<Read, 1U << 15U> reads;
};

}  // namespace streamcheck::faults

// The probe sets it. In any other program it stays null.
extern "C" [[gnu::visibility("default")]] streamcheck::faults::Plan* streamcheck_plan;
