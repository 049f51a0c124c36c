#include "faults/effect.h"

#include <algorithm>
#include <cerrno>

#include "faults/data_file.h"
#include "faults/failure_points.h"

streamcheck::faults::ReadOwner (*streamcheck_read_owner)(const void*) = nullptr;
void (*streamcheck_on_fault)() = nullptr;
streamcheck::faults::Plan* streamcheck_plan = nullptr;

namespace streamcheck::faults {
namespace {

// A flip anywhere else passes the page's 16-bit checksum once in 65,535 times.
constexpr std::uint64_t checksum_offset = 8;

// Bytes counted from the start of the fork, across segments.
struct Span {
  std::uint64_t begin;
  std::uint64_t end;
};

// Gives false if the fault changes nothing, as a cut does at the very end of a read.
bool apply(const PlannedFault& fault, const Span& read, Effect& effect) {
  if ((effect.impossible_kinds & bit_of(fault.kind)) != 0) return false;
  const std::uint64_t block_begin = std::uint64_t{fault.block} * block_bytes;
  const auto cut_at = [&](std::uint64_t end) {
    if (end >= read.begin + effect.length) return false;
    effect.length = std::max(end, read.begin) - read.begin;
    return true;
  };
  switch (fault.kind) {
    case Kind::short_read: {
      // Half a block is the finest cut that direct I/O accepts on every device.
      const std::uint64_t end = block_begin + (fault.mid_block ? block_bytes / 2 : block_bytes);
      return end > read.begin && cut_at(end);
    }
    case Kind::eof:
      return cut_at(block_begin);
    case Kind::eio:
    case Kind::eintr:
      if (effect.error != 0) return false;
      effect.error = row_of(fault.kind).variants[0].error_number;
      return true;
    case Kind::corrupt:
      if (block_begin < read.begin) return false;
      effect.flipped_bytes[effect.flipped_count++] = block_begin + checksum_offset - read.begin;
      return true;
    case Kind::delay:
      effect.delayed = true;
      return true;
    default:
      return false;
  }
}

void apply_planned(Plan& plan, const Span& span, Read& read, Effect& effect) {
  for (int index = 0; index < plan.fault_count; ++index) {
    const PlannedFault& fault = plan.faults[index];
    if (row_of(fault.kind).site == Site::read && planned_fault_fires(plan, index, read) &&
        apply(fault, span, effect)) {
      read.fired_faults |= 1U << static_cast<unsigned>(index);
      read.fired_kinds |= bit_of(fault.kind);
    }
  }
}

void apply_background(Plan& plan, const DataFile& file, const Span& span, Read& read,
                      Effect& effect) {
  for (std::uint32_t block = read.first_block; block < read.end_block; ++block) {
    for (const Kind kind : {Kind::short_read, Kind::delay}) {
      if (background_fault_fires(plan, kind, file.number, block) &&
          apply({.kind = kind, .block = block}, span, effect))
        read.fired_kinds |= bit_of(kind);
    }
  }
}

}  // namespace

std::int8_t watched_index(const Plan& plan, std::uint32_t file_number) {
  for (std::int8_t index = 0; index < max_relations; ++index) {
    if (plan.file_numbers[index] == file_number) return index;
  }
  return no_relation;
}

void note_that_a_fault_fired(Plan& plan) {
  plan.has_fired = true;
  if (streamcheck_on_fault != nullptr) streamcheck_on_fault();
}

Plan* armed_plan() {
  return streamcheck_plan != nullptr && streamcheck_plan->armed ? streamcheck_plan : nullptr;
}

Effect decide(Plan& plan, int fd, off_t offset, const void* into, std::size_t length,
              bool in_a_ring) {
  Effect effect{.length = length};
  if (in_a_ring) effect.impossible_kinds = plan.kinds_without_io_uring;
  const std::optional<DataFile> file = data_file_behind(fd);
  if (!file) return effect;
  const std::int8_t relation = watched_index(plan, file->number);
  if (relation == no_relation && !plan.disturb_everything) return effect;

  const std::uint64_t begin =
      std::uint64_t{file->segment} * plan.segment_blocks * block_bytes + offset;
  const Span span{begin, begin + length};
  const auto block_at = [](std::uint64_t byte) {
    return static_cast<std::uint32_t>(byte / block_bytes);
  };
  const ReadOwner owner =
      streamcheck_read_owner != nullptr ? streamcheck_read_owner(into) : ReadOwner{};
  Read read{};
  read.actor = owner.actor;
  read.outside_shared_buffers = owner.outside_shared_buffers;
  read.relation = relation;
  read.fork = file->fork;
  read.by_exempt_process = owner.is_exempt;
  read.first_block = block_at(span.begin);
  read.end_block = block_at(span.end + block_bytes - 1);

  if (plan.disturb_everything) apply_background(plan, *file, span, read, effect);
  apply_planned(plan, span, read, effect);

  read.delivered_end_block = block_at(span.begin + (effect.error != 0 ? 0 : effect.length));
  plan.reads.append(read);
  if (read.fired_kinds != 0) note_that_a_fault_fired(plan);
  effect.held = hold(plan.holds, read, owner, in_a_ring, effect.delayed);
  return effect;
}

}  // namespace streamcheck::faults
