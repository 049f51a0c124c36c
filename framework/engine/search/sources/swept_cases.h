#pragma once

#include "framework/engine/search/case_source.h"
#include "framework/system/stopwatch.h"

namespace streamcheck {

// --sweep: after each case of another source, that case again with every single fault.
class SweptCases : public CaseSource {
 public:
  SweptCases(CaseSource& inner, TimeBudget time) : inner_(inner), time_(time) {}

  std::unique_ptr<Batch> next_batch() override;
  void drop(const Target& target) override { inner_.drop(target); }

 private:
  CaseSource& inner_;
  TimeBudget time_;
};

}  // namespace streamcheck
