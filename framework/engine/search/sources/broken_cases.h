#pragma once

#include "framework/engine/search/sources/covering_cases.h"
#include "framework/engine/search/sources/generated_cases.h"

namespace streamcheck {

// Each batch tries one breakage on one target that reaches it: on its covering cases, and then
// on generated ones. Every breakage has a short trial before any has a second and longer one.
class BrokenCases : public CaseSource {
 public:
  // A failure with a signature that `unbroken` has is not a breakage's doing.
  BrokenCases(const Summary& unbroken, const CoveringCases& covering, GenerationOptions options);

  std::unique_ptr<Batch> next_batch(int worker) override;

  // One for each of the patch's breakages.
  std::vector<BreakageResult> results();

 private:
  class Trial;
  struct Candidate {
    const Breakage* breakage;
    // The targets with most of the code around it first. A case that has been run is taken out.
    std::vector<CoveringCases::Reaching> reaching;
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
