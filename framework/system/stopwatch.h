#pragma once

#include <chrono>
#include <optional>

namespace streamcheck {

using Seconds = std::chrono::duration<double>;

// Stands still while this process is suspended, as by Ctrl-Z or in a frozen container.
Seconds time_awake();

// Runs from when it is made.
class Stopwatch {
 public:
  [[nodiscard]] Seconds elapsed() const { return time_awake() - started_; }

 private:
  Seconds started_ = time_awake();
};

struct TimeBudget {
  std::optional<Seconds> length;  // without one it is never spent
  Stopwatch used;

  [[nodiscard]] bool is_spent() const { return length && used.elapsed() >= *length; }
};

}  // namespace streamcheck
