#include "framework/model/release.h"

#include <gtest/gtest.h>

#include "framework/model/verdicts/finding.h"

namespace streamcheck {
namespace {

TEST(Release, IsReadAsPostgresWritesIt) {
  EXPECT_EQ(parse_release("18.6"), (Release{18, 6}));
  EXPECT_EQ(parse_release("17.10 (Debian 17.10-1)"), (Release{17, 10}));
  EXPECT_EQ(parse_release("19beta3"), (Release{19, 0}));
  EXPECT_EQ(parse_release("20devel"), (Release{20, 0}));
  EXPECT_FALSE(parse_release("eighteen"));
  EXPECT_FALSE(parse_release(""));
}

TEST(KnownBug, WithoutAFixAffectsEveryLaterRelease) {
  const KnownBug open{.since = {18, 0}};
  EXPECT_FALSE(open.affects({17, 10}));
  EXPECT_TRUE(open.affects({18, 0}));
  EXPECT_TRUE(open.affects({20, 0}));
}

TEST(KnownBug, IsFixedOnEachBranchByItsOwnRelease) {
  const KnownBug bug{.since = {17, 0}, .fixed_in = {{17, 9}, {18, 5}}};
  EXPECT_TRUE(bug.affects({17, 8}));
  EXPECT_FALSE(bug.affects({17, 10}));
  EXPECT_TRUE(bug.affects({18, 4}));
  EXPECT_FALSE(bug.affects({18, 5}));
  EXPECT_FALSE(bug.affects({19, 0}));
}

TEST(KnownBug, MayBeFixedOnAnOldBranchAlone) {
  const KnownBug bug{.since = {17, 0}, .fixed_in = {{17, 12}}, .open_elsewhere = true};
  EXPECT_FALSE(bug.affects({17, 12}));
  EXPECT_TRUE(bug.affects({18, 6}));
}

TEST(KnownBug, StaysOnABranchThatNeverGotTheFix) {
  const KnownBug bug{.since = {17, 0}, .fixed_in = {{18, 5}}};
  EXPECT_TRUE(bug.affects({17, 10}));
}

}  // namespace
}  // namespace streamcheck
