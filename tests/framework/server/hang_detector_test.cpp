#include "framework/server/hang_detector.h"

#include <gtest/gtest.h>

namespace streamcheck {
namespace {

struct Behaviour {
  double cpu_share = 0;
  bool all_asleep = true;
  std::uint32_t wait_event = 0;
  bool progresses = false;
  Seconds between_samples = HangDetector::interval;
};

constexpr std::uint32_t io_completion = 0x0A000000;
constexpr std::uint32_t data_file_read = 0x0A000015;
constexpr std::uint32_t relation_lock = 0x03000000;
constexpr std::uint32_t timer = 0x09000002;

// After how many seconds of samples, rounded, and whether as a statement that is only slow.
std::pair<long, bool> called_a_hang(const Behaviour& server,
                                    Seconds without_progress = Seconds(2)) {
  HangDetector detector({.without_progress = without_progress});
  for (std::uint64_t count = 0;; ++count) {
    const Seconds time = count * HangDetector::interval;
    if (const auto hang = detector.take({server.between_samples,
                                         {time * server.cpu_share, server.all_asleep},
                                         server.progresses ? count : 0,
                                         {server.wait_event, io_completion}}))
      return {std::lround(time.count()), hang->beyond_a_limit};
  }
}

TEST(HangDetector, SoonNoticesABackendThatIsStuckOrSpins) {
  for (const std::uint32_t wait : {0U, io_completion, relation_lock})
    EXPECT_EQ(called_a_hang({.wait_event = wait}), std::pair(2L, false));
  EXPECT_EQ(called_a_hang({.cpu_share = 1, .all_asleep = false}), std::pair(2L, false));
}

TEST(HangDetector, GivesASlowOneTheWholeLimit) {
  EXPECT_EQ(called_a_hang({.wait_event = timer}), std::pair(20L, true));
  EXPECT_EQ(called_a_hang({.wait_event = data_file_read}), std::pair(20L, true));
  EXPECT_EQ(called_a_hang({.cpu_share = 1, .all_asleep = false, .progresses = true}),
            std::pair(20L, true));
}

TEST(HangDetector, NeverTakesALockWaitForASlowStatement) {
  EXPECT_EQ(called_a_hang({.wait_event = relation_lock}, Seconds::max()), std::pair(20L, false));
}

TEST(HangDetector, DoesNotCountWhatTheMachineWithholds) {
  EXPECT_EQ(called_a_hang({.cpu_share = 0.05, .all_asleep = false}).first, 40);
  EXPECT_EQ(called_a_hang({.all_asleep = false, .wait_event = io_completion}).first, 600);
  // A driver that is suspended between all samples still needs several.
  EXPECT_EQ(called_a_hang({.between_samples = Seconds(60)}).first, 1);
}

}  // namespace
}  // namespace streamcheck
