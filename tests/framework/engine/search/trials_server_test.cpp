#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.h"

namespace streamcheck {
namespace {

using testing::HasSubstr;

TEST(Controls, LeaveOutTheBytesThatMoveAndFindABugBesideThem) {
  Program streamcheck;
  streamcheck.folder.write("noisy.sql", R"(-- streamcheck: relations t, written
-- streamcheck: setup
CREATE TABLE t AS SELECT generate_series(1, 1000) id;
CREATE TABLE written (moved int8, at timestamptz);
-- streamcheck: operation compare-pages
DO $$ DECLARE c CURSOR FOR SELECT FROM t; n int8;
BEGIN OPEN c; MOVE ALL IN c; GET DIAGNOSTICS n = ROW_COUNT;
INSERT INTO written VALUES (n, clock_timestamp()); END $$;
)");
  const Words run{"run",         "noisy.sql", "--seed",     "1",           "--cases",     "1",
                  "--io-method", "sync",      "--property", "same-result", "--fail-fast", "--json"};
  const Ran noisy = streamcheck.run(run);
  ASSERT_EQ(noisy.status, 0) << noisy;
  EXPECT_GT(noisy.json()["targets"][0]["noise"]["pages"], 0);
  const Ran broken = streamcheck.run(run + Words{"--mutant", "move-passes-a-block"});
  EXPECT_THAT(
      broken.finding_with("noisy.sql/same-result/pages")["message"].dump(),
      testing::ContainsRegex("block 0 of written .main. has the word .* instead of 000003e8"))
      << broken;
}

// The case counts its runs in a file, two for each try, and fails in those that `when` names.
Ran replay_failing(const std::string& when) {
  Program streamcheck;
  const TemporaryFolder counter;
  permissions(counter.path(), std::filesystem::perms::all);
  streamcheck.folder.write("case.toml", fmt::format(R"(format = 3
target = "flaky.sql"
sql = '''-- streamcheck: relations t
-- streamcheck: parameter idle 0..1
-- streamcheck: setup
CREATE TABLE t AS SELECT generate_series(1, 1000) id;
-- streamcheck: operation
SELECT count(*) FROM t;
COPY (SELECT WHERE :idle = 0) TO PROGRAM 'cat >>{0}';
-- streamcheck: expect
SELECT :idle = 1 OR NOT ({1}) FROM pg_stat_file('{0}');
'''
fixture = {{ idle = 0 }}
[finding]
property = "expected-result"
signature = "flaky.sql/expected-result/expect-1"
message = "it failed"
)",
                                                    (counter / "runs").string(), when));
  return streamcheck.run({"replay", "case.toml", "--json"});
}

TEST(Replay, TriesAFlakyCaseUntilItCanSayHowOftenItFails) {
  const Ran ran = replay_failing("size % 6 = 0");
  ASSERT_EQ(ran.status, 1) << ran;
  EXPECT_EQ(ran.json()["findings"][0]["replays"], 10);
  EXPECT_EQ(ran.json()["findings"][0]["replays_failed"], 3);
  EXPECT_THAT(replay_failing("false").json()["notes"].dump(),
              HasSubstr("did not fail in 10 tries"));
}

TEST(Replay, CallsAFailureThatDoesNotComeAgainUnstable) {
  const Ran ran = replay_failing("size = 2");
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_EQ(ran.json()["verdict"], "incomplete");
  EXPECT_EQ(ran.json()["unstable"][0]["signature"], "flaky.sql/expected-result/expect-1");
  EXPECT_EQ(ran.json()["findings"].size(), 0);
}

TEST(Profile, MarksWhatChangesOnlySpeedAndFailsNothing) {
  for (const auto& [mutant, measure] : {std::pair{"reads-not-combined", "blocks-per-read"},
                                        {"visits-each-block-twice", "block-visits"}}) {
    const Ran ran = Program().run({"run", "prewarm", "--pg", "18.6", "--baseline", "18.6",
                                   "--mutant", mutant, "--seed", "1", "--cases", "32",
                                   "--io-method", "sync", "--no-corpus", "--json"});
    ASSERT_EQ(ran.status, 0) << ran;
    std::map<std::string, bool> changed;
    for (const nlohmann::json summary = ran.json(); const nlohmann::json& row : summary["profile"])
      changed[row["measure"]] = row["changed"];
    EXPECT_TRUE(changed.at(measure)) << ran.json()["profile"];
    EXPECT_FALSE(changed.at("map-visits"));
  }
}

void expect_a_pass(const std::string& case_file) {
  Program streamcheck;
  streamcheck.folder.write("case.toml", case_file);
  const Ran ran = streamcheck.run({"replay", "case.toml", "--json"});
  EXPECT_EQ(ran.json()["verdict"], "pass") << ran;
}

TEST(Controls, TellWhatANewBackendAcquiresOnceFromALeak) {
  expect_a_pass(R"(format = 3
target = "log-newpage-range"
settings = { shared_buffers = 2048 }
fixture = { blocks = 0, new_pages = 35, caller = "direct", method = "gin", first_block = 1, crash = true }
)");
}

TEST(Contracts, OurLogNewpageRangeIsMaintenanceInAnIndexBuild) {
  expect_a_pass(R"(format = 3
target = "log-newpage-range"
fixture = { blocks = 0, caller = "create-index", method = "gin" }
)");
}

// In so small a pool, the two sides' set-ups leave different numbers of them.
TEST(Contracts, DirtyPagesOfTheSetUpAreNotTheRings) {
  expect_a_pass(R"(format = 3
target = "heap-vacuum"
settings = { shared_buffers = 111, max_connections = 5, vacuum_buffer_usage_limit = 2048 }
fixture = { blocks = 36, persistence = "unlogged", vacuumed_percent = 5, vacuumed_one_in = 2, dead_percent = 5, dead_from_percent = 40, dead_run = 20, dead_one_in = 3, young_percent = 40, deletes_unflushed = true }
)");
}

TEST(Contracts, HoldForAVacuumUnderTwoPagesOfTheMap) {
  expect_a_pass(R"(format = 3
target = "heap-vacuum"
fixture = { blocks = 40, size = "two-map-pages", indexes = 1, dead_percent = 100 }
)");
}

TEST(Profile, TakesASlowStartAfterACachedRunForNoFinding) {
  Program streamcheck;
  streamcheck.folder.write("case.toml", R"(format = 1
target = "prewarm"
cached = [{ relation = "t", first = 200, count = 170, stride = 1 }]
steps = [{ op = "prewarm", block_count = 600 }]
settings = { maintenance_io_concurrency = 64 }
fixture = { blocks = 600 }
)");
  const Ran ran = streamcheck.run({"replay", "case.toml", "--json"});
  EXPECT_EQ(ran.status, 0) << ran;
  EXPECT_FALSE(ran.json()["profile"].empty());
}

}  // namespace
}  // namespace streamcheck
