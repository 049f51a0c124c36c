#include <nlohmann/json.hpp>

#include "tests/support/program.h"

namespace streamcheck {
namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST(Exec, RunsPgbenchUnderFaults) {
  const Ran ran = Program().run({"exec", "--json", "--seed", "1", "--", "sh", "-c",
                                 "pgbench -i -q && pgbench -c 4 -t 50 && psql -Xc 'SELECT "
                                 "sum(abalance) FROM pgbench_accounts'"});
  ASSERT_EQ(ran.status, 0) << ran;
  const json summary = ran.json();
  for (const std::string method : summary["io_methods"])
    EXPECT_GT(summary["targets"][0]["faults_fired"][method]["short-read"], 100) << method;
}

TEST(Exec, NamesTheStatementThatBrokeTheContract) {
  const Ran ran =
      Program().run({"exec", "--json", "--io-method", "sync", "--mutant", "strategy-dropped", "--",
                     "psql", "-X", "-c", "CREATE TABLE big AS SELECT generate_series(1, 400000)",
                     "-c", "SELECT count(*) FROM big", "-c", "SELECT 1"});
  ASSERT_EQ(ran.status, 1) << ran;
  EXPECT_EQ(ran.finding_with("heap-scan/current-strategy/missing")["statement"],
            "SELECT count(*) FROM big");
}

TEST(Exec, NamesTheStatementThatCrashed) {
  const std::string crash = "COPY (SELECT) TO PROGRAM 'kill -SEGV $PPID'";
  const Ran ran = Program().run({"exec", "--json", "--", "psql", "-Xc", crash});
  ASSERT_EQ(ran.status, 1) << ran;
  EXPECT_EQ(ran.finding_with("exec/no-crash/segmentation-fault")["statement"], crash);
}

TEST(Exec, SeesACrashWhereverTheConfigurationSendsTheLog) {
  Program streamcheck;
  streamcheck.folder.write("crash.sql", R"sql(
    ALTER SYSTEM SET log_destination = csvlog;
    ALTER SYSTEM SET log_min_messages = panic;
    SELECT pg_reload_conf();
    \connect
    COPY (SELECT) TO PROGRAM 'kill -SEGV $PPID';)sql");
  const Ran ran =
      streamcheck.run({"exec", "--json", "--io-method", "sync", "--", "psql", "-Xf", "crash.sql"});
  EXPECT_FALSE(ran.finding_with("exec/no-crash/segmentation-fault").is_null()) << ran;
}

TEST(Exec, PassesItsArgumentsOnAndFailsWithTheCommand) {
  const Ran ran =
      Program().run({"exec", "--", "sh", "-c", "echo \"$1|$2\"; exit 3", "sh", "[a,b]", "--json"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out,
              testing::AllOf(HasSubstr("[a,b]|--json"), HasSubstr("exited with status 3")));
}

}  // namespace
}  // namespace streamcheck
