#pragma once

#include "framework/engine/judge.h"
#include "framework/engine/runner.h"

namespace streamcheck {

// The corpus's upstream bugs that these servers should have.
class KnownBugs {
 public:
  KnownBugs(const std::vector<SavedCase>& corpus, const Servers& servers);

  // A baseline that has the bug too may hide it, as some show only in a comparison.
  [[nodiscard]] bool must_reproduce(const KnownBug& bug) const {
    return std::ranges::count(expected_, bug) > 0 && !(baseline_ && bug.affects(*baseline_));
  }
  [[nodiscard]] std::optional<KnownBug> with_signature(const std::string& signature) const;

  // If the trial is under a known bug's circumstance, gives its unexplained failures that bug's
  // signature, and gives true.
  bool claim_failures(const Trial& trial, Judgement& judgement) const;

 private:
  std::vector<KnownBug> expected_;
  std::optional<Release> baseline_;
};

}  // namespace streamcheck
