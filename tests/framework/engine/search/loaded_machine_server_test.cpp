// A machine under load stalls processes and kills them for memory. Neither is a bug of the
// server's.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/shm.h>

#include "framework/engine/search/search.h"
#include "framework/engine/search/sources/saved_cases.h"
#include "framework/sql/sql_target.h"
#include "framework/system/files.h"
#include "properties/all.h"
#include "tests/support/program.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// The backend runs the shell code in the saved case, and not in the example before it.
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

// One case, with 1 s for a statement.
Summary search_with(const std::string& operation, const Values& fixture) {
  const Target target = sql::target_from_sql(R"(-- streamcheck: relations t
-- streamcheck: parameter pause 0, 0.5, 600
-- streamcheck: setup
CREATE TABLE t AS SELECT generate_series(1, 900);
-- streamcheck: operation
)" + operation,
                                             "pause.sql");
  const Announce silently = [](const std::string&) {};
  const Server server(find_install(chosen_pg(), silently), {&target}, silently);
  const TemporaryFolder out;
  Recorder recorder({}, out.path());
  Search search({server}, {all_properties()}, recorder, {.statement_limit = 1s});
  SavedCases source({{{.target = target.name, .sql = target.sql, .fixture = fixture}}},
                    [&](const Case&) -> const Target& { return target; });
  search.run(source);
  return recorder.snapshot();
}

TEST(Conditions, AStatementThatIsTooSlowOnTheLegacySideIsNoFinding) {
  const Summary summary =
      search_with("SELECT count(*), pg_sleep(:pause) FROM t", {{"pause", "600"}});
  EXPECT_TRUE(summary.findings.empty());
  ASSERT_EQ(summary.problems.size(), 1);
  EXPECT_THAT(
      summary.problems[0].cause,
      testing::ContainsRegex("pause.sql:6: no answer within the limit of 1 s.*pause = \"600\""));
}

TEST(Conditions, ASlowStatementWithinTheLimitIsNoHang) {
  const Summary summary =
      search_with("SELECT count(*), pg_sleep(:pause) FROM t", {{"pause", "0.5"}});
  EXPECT_TRUE(summary.findings.empty() && summary.problems.empty());
  EXPECT_EQ(summary.cases(), 1);
}

TEST(Conditions, AHangThatDoesNotReproduceIsNoFinding) {
  const TemporaryFolder shared;
  fs::permissions(shared.path(), fs::perms::all);
  const Summary summary =
      search_with(fmt::format("SELECT set_config('my.pause', :'pause', false); DO $$ BEGIN EXECUTE "
                              "format('COPY t FROM PROGRAM %L', "
                              "format('test %s = 0 -o -e {0} || {{ touch {0}; exec sleep 600; }}', "
                              "current_setting('my.pause'))); END $$; TABLE t",
                              (shared / "happened").string()),
                  {{"pause", "600"}});
  EXPECT_TRUE(fs::exists(shared / "happened"));
  EXPECT_TRUE(summary.findings.empty() && summary.problems.empty());
}

TEST(Conditions, ASuspendedBackendIsNoHang) {
  const Summary summary = search_with(
      "SELECT set_config('my.pause', :'pause', false); DO $$ BEGIN EXECUTE format('COPY t FROM "
      "PROGRAM %L', "
      "format('test %s = 0 || { kill -STOP $PPID; sleep 2; kill -CONT $PPID; }', "
      "current_setting('my.pause'))); END $$; TABLE t",
      {{"pause", "600"}});
  EXPECT_TRUE(summary.findings.empty() && summary.problems.empty());
  EXPECT_EQ(summary.cases(), 1);
}

}  // namespace
}  // namespace streamcheck
