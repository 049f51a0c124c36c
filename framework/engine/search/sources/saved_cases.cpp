#include "framework/engine/search/sources/saved_cases.h"

#include <utility>

namespace streamcheck {
namespace {

class BatchOfOne : public Batch {
 public:
  BatchOfOne(const Target& target, const SourcedCase& sourced) : Batch(target), left_(sourced) {}

  std::optional<SourcedCase> next_case(const SideChoice& /*choice*/) override {
    return std::exchange(left_, std::nullopt);
  }

 private:
  std::optional<SourcedCase> left_;
};

}  // namespace

std::unique_ptr<Batch> SavedCases::next_batch(int /*worker*/) {
  const std::size_t index = next_++;
  if (index >= cases_.size()) return nullptr;
  return std::make_unique<BatchOfOne>(target_of_(cases_[index].tested), cases_[index]);
}

}  // namespace streamcheck
