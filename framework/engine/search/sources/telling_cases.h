#pragma once

#include <memory>
#include <mutex>

#include "framework/model/cases/target.h"
#include "framework/model/verdicts/judgement.h"

namespace streamcheck {

// What a search has found worth running again on broken code: for each target, its rare cases, the
// first that ran each point of the patch, and the first with each state, step, event and fault.
class TellingCases {
 public:
  using Shared = std::shared_ptr<const Case>;
  struct Reaching {
    const Target* target;
    std::vector<Shared> cases;  // the one that first ran the point, and then the others
  };

  void add(const Target& target, const Execution& execution, bool is_rare);
  // No worker is running.
  [[nodiscard]] std::vector<Reaching> at(CodePoint point) const;

 private:
  struct OfTarget {
    const Target* target;
    std::map<CodePoint, Shared> first_at;
    std::set<std::string> features;
    std::vector<Shared> cases;
  };

  std::mutex mutex_;
  std::map<std::string, OfTarget> targets_;
};

}  // namespace streamcheck
