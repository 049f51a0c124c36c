// Waiting on a word of memory that processes share. std::atomic::wait need not work between them.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdint>

namespace streamcheck::faults {

using FutexWord = std::atomic<std::int32_t>;

template <typename Condition>
void sleep_until(FutexWord& word, Condition is_awaited) {
  const int errno_before = errno;
  for (std::int32_t seen = word; !is_awaited(seen); seen = word)
    syscall(SYS_futex, &word, FUTEX_WAIT, seen, nullptr, nullptr, 0);
  errno = errno_before;
}

inline void wake_sleepers(FutexWord& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace streamcheck::faults
