#include "framework/engine/search/sources/swept_cases.h"

#include <utility>

#include "framework/engine/generate/fault_sweep.h"

namespace streamcheck {
namespace {

class SweptBatch : public Batch {
 public:
  SweptBatch(std::unique_ptr<Batch> inner, const TimeBudget& time)
      : Batch(inner->target()), inner_(std::move(inner)), time_(time) {}

  std::optional<SourcedCase> next_case(const SideChoice& choice) override {
    if (next_fault_ < faults_.size() && !time_.is_spent()) {
      Case swept = base_->execution->tested;
      swept.faults = {faults_[next_fault_++]};
      return SourcedCase{swept};
    }
    // Only now, so that a resumed campaign sweeps again what this one has not finished.
    if (base_) inner_->take_result(*std::exchange(base_, std::nullopt));
    return inner_->next_case(choice);
  }

  void take_result(const JudgedCase& judged) override {
    if (base_) return;
    base_ = judged;
    faults_ = judged.execution ? every_single_fault(*judged.execution, target()) : Entries{};
    next_fault_ = 0;
  }

 private:
  std::unique_ptr<Batch> inner_;
  const TimeBudget& time_;
  std::optional<JudgedCase> base_;
  Entries faults_;
  std::size_t next_fault_ = 0;
};

}  // namespace

std::unique_ptr<Batch> SweptCases::next_batch() {
  std::unique_ptr<Batch> batch = inner_.next_batch();
  return batch ? std::make_unique<SweptBatch>(std::move(batch), time_) : nullptr;
}

}  // namespace streamcheck
