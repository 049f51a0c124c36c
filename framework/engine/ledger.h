#pragma once

#include <mutex>

#include "framework/model/summary.h"

namespace streamcheck {

// The summary, while several workers add to it.
class Ledger {
 public:
  explicit Ledger(Summary start) : summary_(std::move(start)) {}

  template <typename Change>
  auto update(Change change) {
    const std::lock_guard lock(mutex_);
    return change(summary_);
  }

  Summary snapshot() {
    return update([](const Summary& summary) { return summary; });
  }

  // Gives true for the first of its signature, which the caller then completes through amend().
  bool count(const Finding& finding);
  void amend(const Finding& finding);

 private:
  std::mutex mutex_;
  Summary summary_;
};

}  // namespace streamcheck
