#pragma once

#include "framework/engine/search/case_source.h"

namespace streamcheck {

// After each case of another source, that case again under a few plans of faults and schedules that
// are aimed at its reads or, with `sweeps` and if it is small, under every single fault.
class FaultPlanCases : public CaseSource {
 public:
  FaultPlanCases(CaseSource& inner, bool sweeps) : inner_(inner), sweeps_(sweeps) {}

  std::unique_ptr<Batch> next_batch(int worker) override;
  void drop(const Target& target) override { inner_.drop(target); }

 private:
  CaseSource& inner_;
  bool sweeps_;
};

}  // namespace streamcheck
