#pragma once

#include "framework/model/summaries/summary.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {

// One line on standard error that rewrites itself, if that is a terminal. Gone on destruction.
class Progress {
 public:
  explicit Progress(const TimeBudget& time) : time_(time) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(const Summary& summary);

 private:
  TimeBudget time_;
  bool shown_ = false;
};

}  // namespace streamcheck
