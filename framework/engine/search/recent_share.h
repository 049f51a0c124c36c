#pragma once

#include <cmath>

#include "framework/model/cases/case.h"

namespace streamcheck {

// Of the last runs, the share that had a changed line. It begins at 1.
class RecentShare {
 public:
  void take(Number runs, Number with_a_line) {
    constexpr double runs_to_fade = 100;
    const double fading = std::exp(-static_cast<double>(runs) / runs_to_fade);
    runs_ = runs_ * fading + static_cast<double>(runs);
    with_a_line_ = with_a_line_ * fading + static_cast<double>(with_a_line);
  }

  [[nodiscard]] double value() const {
    return (with_a_line_ + runs_of_trust) / (runs_ + runs_of_trust);
  }
  // A factor by which to prefer the sure ways to the patch.
  [[nodiscard]] double preference() const { return std::pow(value(), 6); }

 private:
  static constexpr double runs_of_trust = 4;

  double runs_ = 0;
  double with_a_line_ = 0;
};

}  // namespace streamcheck
