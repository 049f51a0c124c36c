#pragma once

#include "framework/model/cases/schema.h"

namespace streamcheck {

// Makes one target's cases. What it gives depends on its arguments alone.
class Generator {
 public:
  Generator(const Target& target, Number seed, std::vector<std::string> methods);

  // The cases of one batch share a server start, and a random subset of the things that can vary.
  // `example_blocks` stands in for the extent of a target that states none.
  [[nodiscard]] std::vector<Case> batch(Number index, Number example_blocks) const;

  // Cases that differ from `parent` in a few values, and need no other server start than it does.
  [[nodiscard]] std::vector<Case> variations(const Case& parent, Number index,
                                             Number example_blocks) const;

  [[nodiscard]] Number batch_size() const { return batch_size_; }

 private:
  const Target& target_;
  Schema schema_;
  Number seed_;
  std::vector<std::string> methods_;
  Number cases_per_fixture_;
  Number batch_size_;
};

}  // namespace streamcheck
