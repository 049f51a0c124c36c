// Which recorded statements become targets. After the suspects, the next is the one that brings
// most that is new: basic blocks of the patch or, without one, kinds of stream, command and script.
#pragma once

#include <list>
#include <mutex>

#include "framework/model/summaries/summary.h"
#include "framework/system/stopwatch.h"
#include "framework/workloads/recording.h"

namespace streamcheck {

struct ChoiceLimits {
  std::size_t usual = 0;  // targets, beyond which a statement must run a changed line that none has
  TimeBudget time;        // after which there is no other, once there is one
  CodePoints points_run;  // by the targets that we already have
  Number seed = 0;
};

// All workers call it at once.
class StatementChoice {
 public:
  struct Candidate {
    const Recording* recording;
    std::size_t index;
    std::set<std::uint64_t> features;
    std::uint64_t rank;       // among equals
    bool is_suspect = false;  // it has crashed, hung or differed from the baseline
  };

  // Counts in `used` the statements that could never be targets.
  StatementChoice(const std::list<Recording>& recordings, const Patch* patch, ChoiceLimits limits,
                  TestsUsed& used);

  std::optional<Candidate> next();
  void accept();
  // What it would have brought is open again.
  void give_up(const Candidate& candidate, const std::string& obstacle);
  // Counts those that are left.
  void finish();

 private:
  void consider(const Recording& recording, std::size_t index);
  [[nodiscard]] bool brings_a_line(const Candidate& candidate) const;

  const Patch* patch_;
  ChoiceLimits limits_;
  TestsUsed& used_;
  std::mutex mutex_;
  std::list<Candidate> open_;
  std::map<std::uint64_t, int> taken_with_;  // by feature
  std::set<std::set<std::uint64_t>> mixes_taken_;
  std::size_t taken_ = 0;
  int suspects_taken_ = 0;
  bool has_one_ = false;
};

}  // namespace streamcheck
