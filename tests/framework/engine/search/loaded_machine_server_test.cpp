// A machine under load stalls processes and kills them for memory. Neither is a bug of the
// server's.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/shm.h>

#include "framework/engine/search/search.h"
#include "framework/sql/sql_target.h"
#include "framework/system/files.h"
#include "properties/all.h"
#include "tests/support/program.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// The backend runs the shell code in the saved case, and not in the rehearsal before it.
Ran replay_with(const std::string& trouble) {
  Program streamcheck;
  streamcheck.folder.write("case.toml", R"(format = 1
target = "trouble.sql"
sql = '''
-- streamcheck: relations t
-- streamcheck: parameter calm 0..1
-- streamcheck: setup
CREATE TABLE t AS SELECT generate_series(1, 900);
SELECT set_config('my.trouble', 'test ' || :calm || ' = 1 || )" +
                                            trouble + R"(', false);
-- streamcheck: operation
DO $$ BEGIN EXECUTE format('COPY t FROM PROGRAM %L', current_setting('my.trouble')); END $$;
SELECT count(*) FROM t;
'''
[fixture]
calm = 0
)");
  return streamcheck.run({"replay", "case.toml"});
}

// Gives the postmaster's lock file as it was at that moment.
std::string expect_no_finding_from_one(const std::string& trouble) {
  const TemporaryFolder shared;
  fs::permissions(shared.path(), fs::perms::all);
  const fs::path sign = shared / "happened";
  const Ran ran = replay_with(
      fmt::format("test -e {0} || {{ cp postmaster.pid {0}; {1}; }}", sign.string(), trouble));
  EXPECT_EQ(ran.status, 0) << ran;
  return read_file(sign);
}

TEST(Conditions, AHangThatDoesNotReproduceIsNoFinding) {
  expect_no_finding_from_one("exec sleep 21");
}

TEST(Conditions, ABackendThatIsKilledOnceIsNoFinding) {
  expect_no_finding_from_one("kill -9 $PPID");
}

TEST(Conditions, APostmasterThatIsKilledOnceIsNoFindingAndLeavesNoSegment) {
  std::istringstream lock_file(expect_no_finding_from_one("kill -9 $(head -n 1 postmaster.pid)"));
  const Words words{std::istream_iterator<std::string>(lock_file), {}};
  // It ends with the segment's key and id, and the server's status.
  ASSERT_EQ(words.back(), "ready");
  shmid_ds segment{};
  EXPECT_NE(shmctl(std::stoi(words.at(words.size() - 2)), IPC_STAT, &segment), 0);
}

TEST(Conditions, ABackendThatIsKilledEveryTimeIsAFinding) {
  const Ran ran = replay_with("kill -9 $PPID");
  EXPECT_EQ(ran.status, 1) << ran;
  EXPECT_THAT(ran.out, testing::HasSubstr("terminated by signal 9"));
}

// The fixture makes the operation sleep for ten minutes.
Values shrunk(const Values& fixture, const std::string& simplest_pause,
              std::chrono::seconds hang_timeout) {
  const Target target = sql::target_from_sql(fmt::format(R"(-- streamcheck: relations t
-- streamcheck: parameter pause {}, 600
-- streamcheck: parameter id 0..1
-- streamcheck: setup
CREATE TABLE t AS SELECT :id;
-- streamcheck: operation
SELECT pg_sleep(:pause) FROM t;)",
                                                         simplest_pause),
                                             "pause.sql");
  const Announce silently = [](const std::string&) {};
  const Server server(find_install(chosen_pg(), silently), {&target}, silently);
  const TemporaryFolder out;
  Recorder recorder({}, out.path());
  Search search({server}, {all_properties()}, recorder,
                {.shrink_time = 10min, .hang_timeout = hang_timeout});

  const Finding finding{.target = target.name,
                        .failure = {"no-crash", "pause.sql/no-crash/hang"},
                        .smallest = {.target = target.name, .sql = target.sql, .fixture = fixture},
                        .file = out / "case.toml"};
  recorder.count(finding);
  search.shrink_all({finding}, [&](const Case&) -> const Target& { return target; });
  return recorder.snapshot().findings.at(0).smallest.fixture;
}

const Values smallest_hang{{"pause", "600"}, {"id", Number{0}}};

TEST(Conditions, AHangShrinksToASmallerHang) {
  EXPECT_EQ(shrunk({{"pause", "600"}, {"id", Number{1}}}, "0", 1s), smallest_hang);
}

TEST(Conditions, AHangDoesNotShrinkToACaseThatIsOnlySlow) {
  EXPECT_EQ(shrunk(smallest_hang, "1.1", 5s), smallest_hang);
}

}  // namespace
}  // namespace streamcheck
