// A speed-up and its confidence interval, by Student's t on the logarithms of paired ratios.
#pragma once

#include <vector>

namespace streamcheck {

inline constexpr int confidence_percent = 99;

struct SpeedupInterval {
  double mean = 1;  // geometric
  double low = 0;
  double high = 0;

  [[nodiscard]] bool is_significant() const { return low > 1 || high < 1; }
};

// Of two or more independent rounds.
SpeedupInterval speedup_of(const std::vector<double>& ratios);

}  // namespace streamcheck
