#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "framework/patch/diff.h"
#include "framework/system/files.h"
#include "tests/support/program.h"
#include "tests/support/stock_server.h"

namespace streamcheck {
namespace {

// The statement reads t, and then writes and reads a file elsewhere that is named as t's own is.
constexpr const char* case_beside_a_lookalike = R"toml(format = 4
target = "lookalike.sql"
io_method = "worker"
sql = """
-- streamcheck: relations t
-- streamcheck: setup
CREATE TABLE t AS SELECT generate_series(1, 9000);
-- streamcheck: operation
SELECT count(*) FROM t;
DO $$ DECLARE file text := '{0}/' || pg_relation_filepath('t'); BEGIN
  EXECUTE format('COPY (SELECT 1) TO %L', file);
  EXECUTE format('COPY (SELECT pg_read_file(%L)::int + 1) TO PROGRAM %L', file, 'cat >>{0}/log');
END $$;
INSERT INTO t SELECT generate_series(1, 900);"""
faults = [{{ {1} }}]
fixture = {{}})toml";

TEST(CallFaults, TouchOnlyTheirOwnCluster) {
  const Announce silently = [](const std::string&) {};
  const ServerEnvironment environment(find_install("18.6", silently), silently);
  const StockCluster bystander(environment, {});
  Program streamcheck;
  const auto processes =
      streamcheck.folder.write("processes.sql",
                               "SELECT pid FROM pg_stat_activity WHERE backend_type IN ('io "
                               "worker', 'checkpointer') ORDER BY 1");
  const std::filesystem::path elsewhere = environment.fresh_path();
  environment.run({"mkdir", "-p", elsewhere / "base/5"});
  const std::string before = bystander.psql(processes).output;
  ASSERT_THAT(before, testing::HasSubstr("(4 rows)"));

  const auto log_after = [&](const std::string& kind, const std::string& rest) {
    std::filesystem::remove(elsewhere / "log");
    streamcheck.folder.write("case.toml", fmt::format(case_beside_a_lookalike, elsewhere.string(),
                                                      fmt::format("kind = '{}', {}", kind, rest)));
    const Ran ran = streamcheck.run({"replay", "case.toml", "--pg", "18.6", "--json"});
    EXPECT_EQ(ran.status, 0) << ran;
    EXPECT_GT(ran.json()["targets"][0]["faults_fired"]["worker"][kind], 0) << ran;
    return read_file(elsewhere / "log");
  };
  // Each run gets as far as the INSERT, whether or not every write of t fails.
  const std::string whole = log_after("write-fails", "persistent = true");
  EXPECT_EQ(whole.find_first_not_of("2\n"), std::string::npos);
  EXPECT_GT(whole.size(), log_after("cancel", "call = 1").size());
  log_after("worker-exits", "how = 'all'");
  log_after("crash", "call = 1");
  EXPECT_EQ(bystander.psql(processes).output, before);
}

// A failed allocation can leave a parallel worker behind, which knows its segment by name alone.
TEST(CallFaults, ARetryHasOtherSegmentsOfSharedMemory) {
  const Announce silently = [](const std::string&) {};
  const ServerEnvironment environment(find_install("18.6", silently), silently);
  const std::filesystem::path log = environment.fresh_path();
  Program streamcheck;
  streamcheck.folder.write("case.toml", fmt::format(R"toml(format = 4
target = "segments.sql"
io_method = "sync"
sql = """
-- streamcheck: relations t
-- streamcheck: setup
CREATE TABLE t AS SELECT generate_series(1, 900);
SET debug_parallel_query = on; SET max_parallel_workers_per_gather = 1;
-- streamcheck: operation
COPY (SELECT string_agg(name, ',' ORDER BY name) FROM pg_ls_dir('pg_dynshmem') name)
  TO PROGRAM 'cat >>{}';
SELECT count(*) FROM t;"""
faults = [{{ kind = "eio", relation = "t" }}]
fixture = {{}})toml",
                                                    log.string()));
  const Ran ran = streamcheck.run({"replay", "case.toml", "--pg", "18.6"});
  EXPECT_EQ(ran.status, 0) << ran;
  const std::vector<std::string> segments_of_runs = lines_of(read_file(log));
  EXPECT_GE(segments_of_runs.size(), 4);
  EXPECT_EQ(std::set(segments_of_runs.begin(), segments_of_runs.end()).size(),
            segments_of_runs.size());
}

}  // namespace
}  // namespace streamcheck
