#pragma once

#include "framework/engine/search/sources/generated_cases.h"

namespace streamcheck {

// For each target, the first case that ran each point of the patch.
class FirstCases {
 public:
  void add(const Target& target, const Execution& execution);

  struct Reaching {
    const Target* target;
    std::shared_ptr<const Case> tested;
  };
  // No worker is running.
  [[nodiscard]] std::vector<Reaching> at(CodePoint point) const;

 private:
  std::mutex mutex_;
  std::map<CodePoint, std::vector<Reaching>> cases_;
};

// Each batch tries one breakage on one target that reaches it: on the case that first did, and then
// on generated ones. Every breakage has a short trial before any has a second and longer one.
class BrokenCases : public CaseSource {
 public:
  // A failure with a signature that `unbroken` has is not a breakage's doing.
  BrokenCases(const Summary& unbroken, const FirstCases& first_cases, GenerationOptions options);

  std::unique_ptr<Batch> next_batch(int worker) override;

  // One for each of the patch's breakages.
  std::vector<BreakageResult> results();

 private:
  class Trial;
  struct Candidate {
    const Breakage* breakage;
    std::vector<FirstCases::Reaching> reaching;  // the targets with most of the patch first
    BreakageResult result;
    Number trials = 0;
    bool is_running = false;
  };

  GenerationOptions options_;
  std::set<std::string> unbroken_signatures_;
  std::mutex mutex_;
  std::vector<Candidate> candidates_;
};

}  // namespace streamcheck
