#pragma once

#include <sched.h>

#include <array>
#include <atomic>
#include <cstdint>

namespace streamcheck::faults {

// A ring in shared memory: any server process appends, the driver alone drains. Zeroed memory is
// an empty log. Nothing is ever dropped, so a writer waits for room.
template <typename Record, std::uint64_t capacity>
class SharedLog {
 public:
  void append(const Record& record) {
    const std::uint64_t position = reserved_.fetch_add(1, std::memory_order_relaxed);
    while (position >= drained_.load(std::memory_order_acquire) + capacity) sched_yield();
    Slot& slot = slots_[position % capacity];
    slot.record = record;
    slot.written_through.store(position + 1, std::memory_order_release);
  }

  template <typename Consumer>
  void drain(Consumer&& consume) {
    std::uint64_t position = drained_.load(std::memory_order_relaxed);
    while (slots_[position % capacity].written_through.load(std::memory_order_acquire) > position) {
      consume(slots_[position % capacity].record);
      ++position;
    }
    drained_.store(position, std::memory_order_release);
  }

  // A writer that was killed may have left a slot unfinished. No other may be alive.
  void skip_the_rest() { drained_ = reserved_.load(); }

  [[nodiscard]] std::uint64_t appended() const { return reserved_.load(std::memory_order_relaxed); }

 private:
  struct Slot {
    std::atomic<std::uint64_t> written_through;
    Record record;
  };

  std::atomic<std::uint64_t> reserved_;
  std::atomic<std::uint64_t> drained_;
  std::array<Slot, capacity> slots_;
};

}  // namespace streamcheck::faults
