#pragma once

#include <chrono>
#include <optional>

namespace streamcheck {

using Seconds = std::chrono::duration<double>;

// Runs from when it is made.
class Stopwatch {
 public:
  [[nodiscard]] Seconds elapsed() const { return std::chrono::steady_clock::now() - started_; }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

struct TimeBudget {
  std::optional<Seconds> length;  // without one it is never spent
  Stopwatch used;

  [[nodiscard]] bool is_spent() const { return length && used.elapsed() >= *length; }
};

}  // namespace streamcheck
