#pragma once

#include <atomic>

#include "framework/engine/search/case_source.h"
#include "framework/formats/case_file.h"

namespace streamcheck {

// Cases from files, in order: the corpus, or those given to `replay`.
class SavedCases : public CaseSource {
 public:
  SavedCases(std::vector<SourcedCase> cases, TargetLookup target_of)
      : cases_(std::move(cases)), target_of_(std::move(target_of)) {}

  std::unique_ptr<Batch> next_batch(int worker) override;

 private:
  std::vector<SourcedCase> cases_;
  TargetLookup target_of_;
  std::atomic<std::size_t> next_{0};
};

}  // namespace streamcheck
