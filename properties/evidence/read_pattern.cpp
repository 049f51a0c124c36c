#include "properties/evidence/read_pattern.h"

#include <fmt/core.h>

namespace streamcheck::properties {
namespace {

constexpr int reads_to_adapt = 32;

using Breach = std::optional<Violation>;

bool breaks_off(const TraceRecord& record) {
  return record.mark == Mark::reset || record.mark == Mark::pause ||
         (record.mark == Mark::ask && record.block == no_block);
}

bool has_ample_pins(const StreamTrace& stream, const TraceRecord& read) {
  constexpr int ample_pins = 4;
  return std::min<int>({stream.front().pin_limit, read.pin_limit, read.allowance}) >= ample_pins;
}

Breach beyond_its_settings(const StreamTrace& stream) {
  const TraceRecord& begin = stream.front();
  for (const TraceRecord& read : stream) {
    if (read.mark != Mark::read) continue;
    if (read.ios > begin.io_limit) {
      return violation_at(
          read, "too-many-reads-in-flight",
          fmt::format("the stream has {} reads in flight, and its settings allow {}", read.ios,
                      begin.io_limit));
    }
    if (begin.synchronous && read.needs_wait && !read.synchronous) {
      return violation_at(
          read, "asynchronous-read",
          "the stream starts an asynchronous read, and its concurrency is set to 0");
    }
    if (read.advised && !begin.advised) {
      return violation_at(
          read, "undue-advice",
          "the stream advises the kernel of a read, which its flags or settings rule out");
    }
    if (read.requested > std::max(begin.combine_limit, read.combine_limit)) {
      return violation_at(
          read, "read-too-long",
          fmt::format("the stream reads {} blocks at once, and io_combine_limit is {}",
                      read.requested, read.combine_limit));
    }
  }
  return {};
}

Breach never_combining(const StreamTrace& stream) {
  int singles = 0;
  std::uint32_t next_block = no_block;
  for (const TraceRecord& record : stream) {
    if (breaks_off(record)) singles = 0;
    if (record.mark != Mark::read) continue;
    const bool could_be_longer = record.needs_wait && record.requested == 1 &&
                                 record.block == next_block &&
                                 std::min(stream.front().combine_limit, record.combine_limit) > 1 &&
                                 has_ample_pins(stream, record);
    singles = could_be_longer ? singles + 1 : 0;
    next_block = record.block + record.count;
    if (singles < reads_to_adapt) continue;
    return violation_at(record, "reads-never-combined",
                        fmt::format("the stream reads {} neighbouring blocks one at a time, up to "
                                    "block {}, although nothing limits it",
                                    singles, record.block));
  }
  return {};
}

Breach never_asynchronous(const StreamTrace& stream) {
  if (stream.front().synchronous || stream.front().io_limit < 2) return {};
  int in_a_row = 0;
  for (const TraceRecord& record : stream) {
    if (record.mark == Mark::reset || record.mark == Mark::resume) in_a_row = 0;
    if (record.mark != Mark::read) continue;
    in_a_row = record.needs_wait && record.synchronous && !record.single ? in_a_row + 1 : 0;
    if (in_a_row < reads_to_adapt) continue;
    return violation_at(
        record, "reads-never-asynchronous",
        fmt::format("the stream makes {} reads in a row synchronously, although its "
                    "settings allow {} in flight",
                    in_a_row, stream.front().io_limit));
  }
  return {};
}

// Advice is how a stream reads ahead without asynchronous I/O.
Breach never_advising(const StreamTrace& stream) {
  if (!stream.front().advised || stream.front().io_limit < 2) return {};
  int in_a_row = 0;
  std::uint32_t next_block = no_block;
  for (const TraceRecord& record : stream) {
    if (breaks_off(record)) in_a_row = 0;
    if (record.mark != Mark::read) continue;
    const bool is_a_miss = record.needs_wait && record.requested == 1 &&
                           record.block != next_block && !record.advised &&
                           has_ample_pins(stream, record);
    in_a_row = is_a_miss ? in_a_row + 1 : 0;
    next_block = record.block + record.count;
    if (in_a_row < reads_to_adapt) continue;
    return violation_at(record, "reads-never-advised",
                        fmt::format("the stream reads {} scattered blocks in a row, and advises "
                                    "the kernel of none, although nothing limits it",
                                    in_a_row));
  }
  return {};
}

// Advice hinders the kernel's own read-ahead, which takes over once the run's first read is done.
Breach advising_without_end(const StreamTrace& stream) {
  int in_a_row = 0;
  std::uint32_t next_block = no_block;
  for (const TraceRecord& record : stream) {
    if (breaks_off(record)) in_a_row = 0;
    if (record.mark != Mark::read) continue;
    if (!record.needs_wait || !record.advised || record.single) {
      in_a_row = 0;
    } else if (record.block != next_block) {
      in_a_row = 1;
    } else if (in_a_row > 0) {
      ++in_a_row;
    }
    if (record.needs_wait) next_block = record.block + record.count;
    if (in_a_row < stream.front().io_limit + reads_to_adapt) continue;
    return violation_at(record, "advice-never-stops",
                        fmt::format("the stream advises the kernel of {} sequential reads in a "
                                    "row, up to block {}",
                                    in_a_row, record.block));
  }
  return {};
}

// Looking far ahead gains nothing on cached blocks, and the pins are missed elsewhere.
Breach never_shrinking(const StreamTrace& stream) {
  constexpr int modest_pins = 16;
  constexpr int hits_for_each_pin = 4;
  const int most_pins =
      (stream.front().io_limit + 1) * std::max<int>(stream.front().combine_limit, modest_pins);
  int hits = 0;
  for (const TraceRecord& record : stream) {
    if (breaks_off(record)) hits = 0;
    if (record.mark != Mark::read) continue;
    hits = record.needs_wait ? 0 : hits + 1;
    if (hits < hits_for_each_pin * most_pins || record.pins <= modest_pins) continue;
    return violation_at(
        record, "look-ahead-never-shrinks",
        fmt::format("the stream still holds {} pins after {} cached blocks in a row", record.pins,
                    hits));
  }
  return {};
}

}  // namespace

std::vector<Violation> unfit_reads_of(const StreamTrace& stream) {
  std::vector<Violation> violations;
  for (const auto check : {beyond_its_settings, never_combining, never_asynchronous, never_advising,
                           advising_without_end, never_shrinking}) {
    if (const Breach breach = check(stream)) violations.push_back(*breach);
  }
  return violations;
}

}  // namespace streamcheck::properties
