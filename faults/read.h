#pragma once

#include <array>
#include <cstdint>

#include "faults/kinds.h"

namespace streamcheck::faults {

inline constexpr std::int8_t no_relation = -1;

// In the order of PostgreSQL's fork numbers.
enum class Fork : std::uint8_t { main, fsm, vm, init };
inline constexpr std::array fork_names{"main", "fsm", "vm", "init"};

// One read of a watched file, and what was done to it.
struct Read {
  std::int8_t relation;
  Fork fork;
  bool by_exempt_process;
  KindSet fired_kinds;
  std::uint16_t fired_faults;  // bit n is Plan::faults[n]
  std::uint32_t first_block;
  std::uint32_t end_block;            // exclusive, as requested
  std::uint32_t delivered_end_block;  // exclusive; the whole blocks that arrived
  std::int8_t actor;
  bool outside_shared_buffers;

  [[nodiscard]] bool overlaps(int index, std::uint32_t block, std::uint32_t count = 1) const {
    return relation == index && fork == Fork::main && block < end_block &&
           block + count > first_block;
  }
};

// Whose read a process is making.
struct ReadOwner {
  std::int8_t actor;
  bool is_exempt;        // its reads are logged, and never failed or held
  bool is_in_io_worker;  // so the owner goes on meanwhile
  bool outside_shared_buffers;
};

}  // namespace streamcheck::faults

// The probe sets it, since only server code can tell.
extern "C" [[gnu::visibility("default")]] streamcheck::faults::ReadOwner (*streamcheck_read_owner)(
    const void* into);

// The probe sets it under --patch. It is called when a fault has changed a read.
extern "C" [[gnu::visibility("default")]] void (*streamcheck_on_fault)();
