#include "framework/server/hang_detector.h"

#include <fmt/core.h>

#include <utility>

#include "framework/server/wait_class.h"

namespace streamcheck {
namespace {

// A timer, the disk or the driver will end such a wait.
bool ends_by_itself(const WaitReport& wait) {
  return class_of(wait) == WaitClass::timeout || class_of(wait) == WaitClass::client ||
         (class_of(wait) == WaitClass::io && wait.event != wait.io_completion_event);
}

std::string state_of(const HangDetector::Sample& sample) {
  if (!sample.activity.all_asleep) return "it was running";
  switch (class_of(sample.wait)) {
    case WaitClass::none:
      return "it was asleep, with no wait event";
    case WaitClass::lwlock:
    case WaitClass::lock:
      return "it was waiting for a lock";
    case WaitClass::buffer:
      return "it was waiting for a buffer";
    case WaitClass::timeout:
      return "it was waiting for a timer";
    case WaitClass::io:
      return "it was waiting for I/O";
    default:
      return fmt::format("it was in the wait event {:#010x}", sample.wait.event);
  }
}

}  // namespace

std::optional<CrashOrHang> HangDetector::take(const Sample& sample) {
  // Only a process that is stopped, or lost in the kernel, gets this far.
  constexpr int watched_per_own_limit = 30;

  const std::optional<Sample> last = std::exchange(last_, sample);
  if (!last) return {};
  // The driver may have been suspended too.
  const Seconds watched = std::min<Seconds>(sample.since_last, 2 * interval);
  const Seconds own =
      sample.activity.all_asleep && last->activity.all_asleep
          ? watched
          : std::clamp(sample.activity.cpu - last->activity.cpu, Seconds{}, watched);
  watched_ += watched;
  own_ += own;
  if (sample.progress != last->progress) {
    own_without_progress_ = {};
  } else if (!ends_by_itself(sample.wait)) {
    own_without_progress_ += own;
  }

  if (own_without_progress_ >= limits_.without_progress) {
    return CrashOrHang{true, "hang",
                       fmt::format("the backend made no progress for {:.1f} s; {}",
                                   own_without_progress_.count(), state_of(sample))};
  }
  if (own_ < limits_.in_all && watched_ < watched_per_own_limit * limits_.in_all) return {};
  const bool is_stuck = sample.activity.all_asleep && class_of(sample.wait) != WaitClass::none &&
                        !ends_by_itself(sample.wait) && own_without_progress_ > own_ / 2;
  return CrashOrHang{true, "hang",
                     fmt::format("no answer within the limit of {:g} s; {}", limits_.in_all.count(),
                                 state_of(sample)),
                     !is_stuck};
}

}  // namespace streamcheck
