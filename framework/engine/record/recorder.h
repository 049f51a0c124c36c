#pragma once

#include <functional>
#include <mutex>

#include "framework/model/cases/target.h"
#include "framework/model/summaries/summary.h"
#include "framework/model/verdicts/judgement.h"
#include "framework/model/verdicts/sourced_case.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {

// Keeps the summary while several workers add to it, and each finding's case on disk.
class Recorder {
 public:
  Recorder(Summary start, std::filesystem::path out)
      : summary_(std::move(start)), out_(std::move(out)) {}

  void record_sides(const Target& target, const SideChoice& choice,
                    std::set<std::string> due_properties);
  void record_broken(const Target& target, const Problem& problem);
  void note_problem(const Problem& problem);

  // Gives the findings that are the first of their signature.
  std::vector<Finding> record_case(const SourcedCase& sourced, const JudgedCase& judged,
                                   const Target& target);

  std::vector<Finding> record_failures(const SourcedCase& sourced, const JudgedCase& judged,
                                       const Target& target);

  // Gives true for the first of its signature.
  bool count(const Finding& finding);
  bool has(const Finding& finding);
  // Replaces the finding of that signature, and its file, and keeps its count.
  void amend(const Finding& finding, const Target& target);

  [[nodiscard]] bool fails_the_run(const Finding& finding);

  template <typename Change>
  auto update(Change change) {
    const std::lock_guard lock(mutex_);
    return change(summary_);
  }

  Summary snapshot();

  // Called in a worker's thread when a finding with a file of its own is added or amended.
  std::function<void()> on_finding;
  // Called once for each finding that fails the run, before it is shrunk.
  std::function<void(const Finding&)> on_first_failure;

 private:
  void store(const Finding& finding, const Target& target);

  std::mutex mutex_;
  Summary summary_;
  std::filesystem::path out_;
  Stopwatch since_start_;
};

}  // namespace streamcheck
