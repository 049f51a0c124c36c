// The pages of the server's machine code that have a patch's lines. The probe copies them here and
// maps the copy over the original, so a byte that anyone writes here is at once in every process of
// the cluster, and never in a file.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace streamcheck {

inline constexpr std::size_t max_modules = 256;
inline constexpr std::size_t max_code_points = 1U << 18U;
inline constexpr std::size_t max_code_bytes = 1U << 27U;
inline constexpr std::uint8_t breakpoint = 0xCC;

// An instruction: the number of its module, then its address in that module's file.
using CodePoint = std::uint64_t;
inline constexpr unsigned address_bits = 48;

constexpr CodePoint code_point(std::uint64_t module, std::uint64_t address) {
  return module << address_bits | address;
}
constexpr std::size_t module_number_of(CodePoint point) {
  return point >> address_bits;
}
constexpr std::uint64_t address_in_module(CodePoint point) {
  return point & ((CodePoint{1} << address_bits) - 1);
}

inline constexpr std::uint8_t hit_at_all = 1;
inline constexpr std::uint8_t hit_after_a_fault = 2;

struct WatchedPoint {
  CodePoint point;
  std::uint32_t place;  // in `bytes`; it never falls from one point to the next
  bool is_in_a_hook;    // it has been moved, so `place` is that of the function's entry
  bool is_of_a_line;    // a changed one
  std::uint8_t covered_byte;
  std::atomic<std::uint8_t>
      wanted_hits;  // if set before the server starts, it has a breakpoint from then on
  std::atomic<std::uint8_t> hits;
  std::atomic<std::uint32_t> reads_before;  // in the log of reads, at its first hit
};

struct CodePages {
  std::array<std::array<char, 4096>, max_modules> modules;
  std::uint32_t point_count;
  std::array<WatchedPoint, max_code_points> points;  // sorted
  std::atomic<bool> fault_has_fired;
  alignas(4096) std::array<std::uint8_t, max_code_bytes> bytes;
};

}  // namespace streamcheck
