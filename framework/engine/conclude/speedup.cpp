#include "framework/engine/conclude/speedup.h"

#include <array>
#include <cmath>

namespace streamcheck {
namespace {

// Two-sided, at 99%. Beyond the table, the last row errs on the wide side.
double t_quantile(std::size_t degrees_of_freedom) {
  constexpr std::array quantiles{63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499,
                                 3.355,  3.250, 3.169, 3.106, 3.055, 3.012, 2.977,
                                 2.947,  2.921, 2.898, 2.878, 2.861, 2.845};
  return quantiles.at(std::min(degrees_of_freedom, quantiles.size()) - 1);
}

}  // namespace

SpeedupInterval speedup_of(const std::vector<double>& ratios) {
  const auto rounds = static_cast<double>(ratios.size());
  double mean = 0;
  for (const double ratio : ratios) mean += std::log(ratio) / rounds;
  double variance = 0;
  for (const double ratio : ratios) variance += std::pow(std::log(ratio) - mean, 2) / (rounds - 1);
  const double margin = t_quantile(ratios.size() - 1) * std::sqrt(variance / rounds);
  return {std::exp(mean), std::exp(mean - margin), std::exp(mean + margin)};
}

}  // namespace streamcheck
