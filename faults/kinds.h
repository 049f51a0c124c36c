// The kinds of fault. effect.cpp has what each does to a read.
#pragma once

#include <array>
#include <cstdint>

namespace streamcheck::faults {

enum class Kind : std::uint8_t { short_read, eio, eintr, eof, corrupt, delay };
inline constexpr std::array kind_names{"short-read", "eio", "eintr", "eof", "corrupt", "delay"};
inline constexpr std::array kind_summaries{
    "the read ends after the block, or inside it",
    "the read fails with EIO",
    "the read fails with EINTR",
    "the file seems to end before the block",
    "one bit of the block is flipped, and its checksum fails",
    "the read is late, so that completions arrive out of order"};
static_assert(kind_summaries.size() == kind_names.size());

constexpr std::uint8_t bit_of(Kind kind) {
  return static_cast<std::uint8_t>(1U << static_cast<unsigned>(kind));
}

}  // namespace streamcheck::faults
