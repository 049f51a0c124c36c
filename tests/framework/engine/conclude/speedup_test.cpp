#include "framework/engine/conclude/speedup.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace streamcheck {
namespace {

// Their logarithms have the mean 0.3 and the standard error 0.0707.
TEST(Speedup, HasStudentsInterval) {
  const SpeedupInterval found =
      speedup_of({std::exp(0.1), std::exp(0.2), std::exp(0.3), std::exp(0.4), std::exp(0.5)});
  EXPECT_NEAR(std::log(found.mean), 0.3, 1e-9);
  EXPECT_NEAR(std::log(found.high), 0.3 + 4.604 * 0.0707107, 1e-5);
  EXPECT_FALSE(found.is_significant());
}

TEST(Speedup, IsSeldomSignificantInNoiseAndAlwaysFarFromIt) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat
  std::lognormal_distribution noise(0.0, 0.1);
  int false_alarms = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<double> ratios(5 + trial % 30);
    for (double& ratio : ratios) ratio = noise(random);
    false_alarms += speedup_of(ratios).is_significant() ? 1 : 0;
    for (double& ratio : ratios) ratio /= 2;
    ASSERT_TRUE(speedup_of(ratios).is_significant());
  }
  EXPECT_LT(false_alarms, 25);
}

}  // namespace
}  // namespace streamcheck
