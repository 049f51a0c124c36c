// The fault plan: memory shared by the driver, which fills it, and every server process.
//
// A fault names a relation, fork and block, and an attempt: the n-th read that covers that block,
// whichever process makes it. Only reads of relation files can fail. Writes and WAL never do.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "faults/holds.h"
#include "faults/kinds.h"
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
  std::uint32_t attempt;
};

struct Plan {
  std::atomic<bool> armed;
  std::uint32_t segment_blocks;
  std::array<std::atomic<std::uint32_t>, max_relations> file_numbers;

  int fault_count;
  std::array<PlannedFault, max_faults> faults;
  std::array<std::atomic<std::uint32_t>, max_faults> attempts_seen;

  // Cuts and delays reads of every relation, watched or not. A correct server hides both.
  bool disturb_everything;
  std::uint64_t disturbance_seed;

  std::uint8_t kinds_without_io_uring;  // bit_of(Kind), for those that the kernel cannot produce

  Holds holds;
  SharedLog<Read, 1U << 15U> reads;
};

}  // namespace streamcheck::faults

// The probe sets it. In any other program it stays null.
extern "C" [[gnu::visibility("default")]] streamcheck::faults::Plan* streamcheck_plan;
