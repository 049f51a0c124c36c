#pragma once

#include <chrono>
#include <optional>

#include "framework/model/summary.h"

namespace streamcheck {

// One line on standard error that rewrites itself, if that is a terminal. Gone on destruction.
class Progress {
 public:
  explicit Progress(std::optional<std::chrono::duration<double>> budget) : budget_(budget) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(const Summary& summary);

 private:
  std::optional<std::chrono::duration<double>> budget_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

}  // namespace streamcheck
