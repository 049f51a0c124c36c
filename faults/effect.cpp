#include "faults/effect.h"

#define FIU_ENABLE 1
#include <fiu-control.h>
#include <fiu.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "faults/data_file.h"
#include "faults/inherited_memory.h"

namespace streamcheck::faults {
namespace {

constexpr std::array failure_points{"streamcheck/read/short-read", "streamcheck/read/eio",
                                    "streamcheck/read/eintr",      "streamcheck/read/eof",
                                    "streamcheck/read/corrupt",    "streamcheck/read/delay"};
static_assert(failure_points.size() == kind_names.size());

// A flip anywhere else passes the page's 16-bit checksum once in 65,535 times.
constexpr std::uint64_t checksum_offset = 8;

constexpr std::uint32_t max_interruptions = 20;

Plan* inherited_plan = nullptr;

// libfiu's callback takes no user data.
struct Attempt {
  const PlannedFault* fault;
  std::uint32_t number;
};
thread_local Attempt current_attempt;

int attempt_is_due(const char* /*name*/, int* /*failnum*/, void** /*failinfo*/,
                   unsigned* /*flags*/) {
  const auto [fault, number] = current_attempt;
  // A server may rightly retry EINTR without end, so that fault must end.
  if (fault->kind == Kind::eintr && number >= fault->attempt + max_interruptions) return 0;
  return static_cast<int>(fault->persistent ? number >= fault->attempt : number == fault->attempt);
}

[[gnu::constructor]] void enable_failure_points() {
  inherited_plan = map_inherited<Plan>(plan_fd_variable);
  fiu_init(0);
  for (const char* point : failure_points)
    fiu_enable_external(point, 1, nullptr, 0, attempt_is_due);
}

bool is_due(const PlannedFault& fault, std::uint32_t attempt) {
  current_attempt = {&fault, attempt};
  return fiu_fail(failure_points[static_cast<int>(fault.kind)]) != 0;
}

// Bytes counted from the start of the fork, across segments.
struct Span {
  std::uint64_t begin;
  std::uint64_t end;
};

// Gives false if the fault changes nothing, as a cut does at the very end of a read.
bool apply(const PlannedFault& fault, const Span& read, Effect& effect) {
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
      effect.error = fault.kind == Kind::eio ? EIO : EINTR;
      return true;
    case Kind::corrupt:
      if (block_begin < read.begin) return false;
      effect.flipped_bytes[effect.flipped_count++] = block_begin + checksum_offset - read.begin;
      return true;
    case Kind::delay:
      effect.delayed = true;
      return true;
  }
  return false;
}

void apply_planned(Plan& plan, const Span& span, Read& read, Effect& effect) {
  for (int index = 0; index < plan.fault_count; ++index) {
    const PlannedFault& fault = plan.faults[index];
    const bool covered = fault.relation == read.relation && fault.fork == read.fork &&
                         fault.block >= read.first_block && fault.block < read.end_block;
    if (covered && is_due(fault, ++plan.attempts_seen[index]) && apply(fault, span, effect)) {
      read.fired_faults |= 1U << static_cast<unsigned>(index);
      read.fired_kinds |= bit_of(fault.kind);
    }
  }
}

// Picks by address alone, so that the same blocks suffer in every run with this seed.
void disturb(const Plan& plan, const DataFile& file, const Span& span, Read& read, Effect& effect) {
  constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;
  constexpr std::uint64_t cut_one_in = 3;
  constexpr std::uint64_t delay_one_in = 101;
  for (std::uint32_t block = read.first_block; block < read.end_block; ++block) {
    const std::uint64_t address = (std::uint64_t{file.number} << 32U) + block;
    const std::uint64_t draw = ((address ^ plan.disturbance_seed) * multiplier) >> 40U;
    if (draw % cut_one_in != 0 && draw % delay_one_in != 0) continue;
    const Kind kind = draw % delay_one_in == 0 ? Kind::delay : Kind::short_read;
    const PlannedFault fault{kind, no_relation, file.fork, true, false, block, 1};
    if (is_due(fault, 1) && apply(fault, span, effect)) read.fired_kinds |= bit_of(kind);
  }
}

std::int8_t watched_index(const Plan& plan, const DataFile& file) {
  for (std::int8_t index = 0; index < max_relations; ++index) {
    if (plan.file_numbers[index] == file.number) return index;
  }
  return no_relation;
}

}  // namespace

Plan* armed_plan() {
  return inherited_plan != nullptr && inherited_plan->armed ? inherited_plan : nullptr;
}

Effect decide(Plan& plan, int fd, off_t offset, std::size_t length) {
  Effect effect{.length = length};
  const std::optional<DataFile> file = data_file_behind(fd);
  if (!file) return effect;
  const std::int8_t relation = watched_index(plan, *file);
  if (relation == no_relation && !plan.disturb_everything) return effect;

  const std::uint64_t begin =
      std::uint64_t{file->segment} * plan.segment_blocks * block_bytes + offset;
  const Span span{begin, begin + length};
  const auto block_at = [](std::uint64_t byte) {
    return static_cast<std::uint32_t>(byte / block_bytes);
  };
  Read read{};
  read.relation = relation;
  read.fork = file->fork;
  read.by_exempt_process = getpid() == plan.exempt_pid;
  read.first_block = block_at(span.begin);
  read.end_block = block_at(span.end + block_bytes - 1);

  if (plan.disturb_everything) disturb(plan, *file, span, read, effect);
  if (!read.by_exempt_process) apply_planned(plan, span, read, effect);

  read.delivered_end_block = block_at(span.begin + (effect.error != 0 ? 0 : effect.length));
  plan.reads.append(read);
  return effect;
}

}  // namespace streamcheck::faults
