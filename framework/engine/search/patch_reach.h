// Which basic blocks in and around a patch have run, by which targets, and what each is worth.
#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/patch.h"

namespace streamcheck {

class PatchReach {
 public:
  explicit PatchReach(const Patch& patch);

  void note(const Target& target, const CodePoints& points);

  [[nodiscard]] const Patch& patch() const { return patch_; }
  [[nodiscard]] CodePoints points_run() const;
  [[nodiscard]] bool has_any_run() const { return !points_.empty(); }
  [[nodiscard]] bool has_lines_left() const { return has_lines_left_; }
  [[nodiscard]] bool leads_to_a_line_left(CodePoint point) const {
    return has_lines_left_ && distances_.contains(point);
  }
  [[nodiscard]] bool is_made_for_the_patch(const Target& target) const;
  // Into a changed function.
  [[nodiscard]] bool has_entered(const Target& target) const;
  [[nodiscard]] Number targets_that_entered() const;

  // Of points that have run: the more, the fewer runs have reached them.
  [[nodiscard]] double rarity_of(const CodePoints& points) const;
  // A point is worth the more, the fewer targets run it. So the target that is made for a path gets
  // more than those that only pass through it.
  [[nodiscard]] double nearness_of(const Target& target) const;
  // By its nearest point alone. A sum would grow with each turn, and so give it the next one too.
  [[nodiscard]] double closeness_of(const Target& target) const;

 private:
  struct AtPoint {
    Number runs = 0;
    int targets = 0;
  };

  void measure_distances();
  [[nodiscard]] const CodePoints& points_of(const Target& target) const;
  [[nodiscard]] bool has_entered(const CodePoints& points) const;
  [[nodiscard]] double weight_of(CodePoint point) const;

  const Patch& patch_;
  std::map<std::string, CodePoints> by_target_;
  std::map<CodePoint, AtPoint> points_;  // that have run
  // In blocks, to the nearest line that has not run or, if none is left, to any.
  std::map<CodePoint, int> distances_;
  bool has_lines_left_ = true;
};

}  // namespace streamcheck
