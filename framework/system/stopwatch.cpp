// No signal announces a suspension. So a thread looks at the clock all the time, and a long gap
// between two looks is time in which no thread ran.
#include "framework/system/stopwatch.h"

#include <mutex>
#include <thread>
#include <utility>

namespace streamcheck {

Seconds time_awake() {
  constexpr std::chrono::milliseconds between_looks{50};
  static std::mutex mutex;
  static Seconds awake{};
  static auto last_look = [&] {
    std::thread([between_looks] {
      for (;; time_awake()) std::this_thread::sleep_for(between_looks);
    }).detach();
    return std::chrono::steady_clock::now();
  }();

  const std::lock_guard lock(mutex);
  const auto now = std::chrono::steady_clock::now();
  const Seconds gap = now - std::exchange(last_look, now);
  return awake += gap < 6 * between_looks ? gap : between_looks;
}

}  // namespace streamcheck
