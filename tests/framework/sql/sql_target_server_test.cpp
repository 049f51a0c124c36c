#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "framework/system/cache.h"
#include "tests/support/program.h"

namespace streamcheck {
namespace {

using testing::HasSubstr;

// It has no event, as SayWhatAShortRunHasNotTried shows.
const Words one_plain_case{"--seed", "3", "--cases", "1"};

std::string sql_with(const std::string& relations, const std::string& rest) {
  return "-- streamcheck: relations " + relations +
         "\n-- streamcheck: setup\nCREATE TABLE t AS SELECT generate_series(1, 3000) id;\n" + rest;
}

Ran run_sql(const std::string& relations, const std::string& rest,
            const Words& search = {"--seed", "1", "--cases", "2"}) {
  Program streamcheck;
  streamcheck.folder.write("my.sql", sql_with(relations, rest));
  return streamcheck.run(Words{"run", "my.sql"} + search);
}

TEST(SqlTargets, TheExamplesHold) {
  const Ran ran = Program().run({"run", source_path("examples/delete-and-count.sql"),
                                 source_path("examples/join.sql"), "--seed", "1", "--cases", "12"});
  EXPECT_EQ(ran.status, 0) << ran;
}

TEST(SqlTargets, ThePgvectorExampleHolds) {
  const auto conda = find_program("micromamba");
  if (!conda) GTEST_SKIP() << "there is no micromamba to fetch pgvector";
  const std::filesystem::path prefix = cached("pgvector", [&](const std::filesystem::path& folder) {
    const Finished made = run_to_end(
        {{*conda, "create", "--yes", "--quiet", "--prefix", folder, "--override-channels",
          "--channel", "conda-forge", "postgresql=18.6", "pgvector"}});
    if (made.status != 0) throw std::runtime_error(made.output);
  });
  const Ran ran = Program().run(
      {"run", source_path("examples/pgvector.sql"), "--pg", prefix, "--seed", "1", "--cases", "4"});
  EXPECT_EQ(ran.status, 0) << ran;
}

TEST(SqlTargets, FindAMutantAndSaveACaseThatStandsAlone) {
  Program streamcheck;
  std::filesystem::copy(source_path("examples/join.sql"), streamcheck.folder / "my join.sql");
  ASSERT_EQ(streamcheck
                .run({"run", "my join.sql", "--mutant", "eio-ends-stream", "--seed", "1", "--cases",
                      "2000", "--fail-fast"})
                .status,
            1);
  std::filesystem::remove(streamcheck.folder / "my join.sql");
  EXPECT_EQ(streamcheck.run({"replay", "streamcheck-out"}).status, 1);
  EXPECT_EQ(streamcheck.run({"replay", "streamcheck-out", "--mutant", "none"}).status, 0);
}

TEST(SqlTargets, FailOnAnExpectationAndNameItsLine) {
  const Ran ran = run_sql("t",
                          "-- streamcheck: operation read-only\nTABLE t;\n-- streamcheck: "
                          "expect\nSELECT count(*) = 1 FROM t;");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(
      ran.out,
      HasSubstr("with and without the stream, the statement at my.sql:7 is not as expected"));
  EXPECT_THAT(ran.out, HasSubstr("FAIL: 1 finding"));
}

TEST(SqlTargets, MayHaveASchemaAndASettingOfTheirOwn) {
  const Ran ran = run_sql(
      "t",
      "CREATE SCHEMA s;\n-- streamcheck: setting max_locks_per_transaction=70\n-- streamcheck: "
      "operation\nTABLE t;\n"
      "-- streamcheck: expect\nSELECT current_setting('max_locks_per_transaction') = '70';");
  EXPECT_EQ(ran.status, 0) << ran;
}

TEST(SqlTargets, AreRefusedWithTheLineThatTheServerRefuses) {
  EXPECT_TRUE(refused(run_sql("t", "SELEC;\n-- streamcheck: operation\nTABLE t;"),
                      "my.sql:4: syntax error"));
  EXPECT_TRUE(refused(run_sql("t", "-- streamcheck: operation read-only\nDELETE FROM t;"),
                      "my.sql:5: cannot execute DELETE"));
}

TEST(SqlTargets, AreRefusedIfAPassWouldMeanNothing) {
  EXPECT_TRUE(
      refused(run_sql("t", "-- streamcheck: operation\nSELECT 1;"), "never reached its code path"));
  EXPECT_TRUE(
      refused(run_sql("t, u", "-- streamcheck: operation\nTABLE t;"), "there is no relation `u`"));
  EXPECT_TRUE(refused(run_sql("t", "-- streamcheck: operation\nSELECT now() FROM t;"),
                      "my.sql:5: this gives other rows each time"));
}

TEST(SqlTargets, HaveEachEventTriedBeforeAnyCase) {
  const std::string start = "-- streamcheck: operation\nTABLE t;\n-- streamcheck: event e\n";
  EXPECT_TRUE(
      refused(run_sql("t", start + "TABLE typo;", one_plain_case), "my.sql:6: an event failed"));
  EXPECT_TRUE(refused(run_sql("t", start + "BEGIN;", one_plain_case),
                      "my.sql:6: an event failed: it leaves"));
}

TEST(SqlTargets, AreRefusedForMistakesThatASavedCaseMayHave) {
  const std::string rest =
      "-- streamcheck: operation\nTABLE t;\n-- streamcheck expect\nSELECT;\n-- streamcheck: event "
      "e\nTABLE typo;";
  EXPECT_TRUE(refused(run_sql("t", rest), "my.sql:6: this looks like a marker"));

  Program streamcheck;
  streamcheck.folder.write("case.toml", "format = 1\ntarget = 'my.sql'\nsql = '''" +
                                            sql_with("t", rest) + "'''\nfixture = {}");
  const Ran ran = streamcheck.run({"replay", "case.toml"});
  EXPECT_EQ(ran.status, 0) << ran;
}

TEST(SqlTargets, GetNoFalseFindingFromAReusedFixture) {
  const std::string start = "-- streamcheck: operation read-only\n";
  const Ran prepared =
      run_sql("t", start + "PREPARE q AS TABLE t; EXECUTE q;", {"--seed", "1", "--cases", "8"});
  EXPECT_EQ(prepared.status, 0) << prepared;
  EXPECT_TRUE(refused(run_sql("t", start + "DECLARE c CURSOR WITH HOLD FOR TABLE t;"),
                      "my.sql:5: this gives another result"));
  const std::string prunes = "CREATE EXTENSION IF NOT EXISTS pgstattuple; DELETE FROM t;\n" +
                             start + "SELECT dead_tuple_count FROM pgstattuple('t'); TABLE t;";
  EXPECT_TRUE(refused(run_sql("t", prunes), "my.sql:6: this gives another result"));
}

TEST(SqlTargets, MayChangeTheSearchPathAndTheRole) {
  const Ran ran = run_sql("public.t",
                          "SET search_path = ''; SET ROLE pg_read_all_data;\n-- streamcheck: "
                          "operation compare-pages\nTABLE public.t;",
                          {"--seed", "1", "--cases", "8"});
  EXPECT_EQ(ran.status, 0) << ran;
}

TEST(SqlTargets, HaveTheirFaultsWithAnEmptySearchPath) {
  const Ran ran =
      run_sql("t",
              "GRANT SELECT ON t TO pg_monitor; SET search_path = ''; SET ROLE pg_monitor;\n"
              "-- streamcheck: operation read-only\nTABLE public.t;",
              {"--seed", "1", "--cases", "100", "--mutant", "eio-ends-stream", "--fail-fast"});
  EXPECT_EQ(ran.status, 1) << ran;
}

TEST(SqlTargets, GetNoFalseFindingFromAMapPageThatWasOnlyRead) {
  const Ran ran = run_sql("u", R"(-- streamcheck: parameter rows 0..2000
CREATE TABLE u AS SELECT id, repeat('x', 200) FROM generate_series(1, :rows) id;
-- streamcheck: operation compare-pages
INSERT INTO u TABLE u;)",
                          {"--seed", "2", "--cases", "40", "--jobs", "1"});
  EXPECT_EQ(ran.status, 0) << ran;
}

TEST(SqlTargets, ShareAFailureWithABaselineThatHasItToo) {
  const Ran ran =
      run_sql("t", "-- streamcheck: operation\nTABLE t;\n-- streamcheck: expect\nSELECT false;",
              one_plain_case + Words{"--pg", "18.6", "--baseline", "18.6"});
  EXPECT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(ran.out, HasSubstr("UNCHANGED my.sql: expected-result"));
}

TEST(SqlTargets, AreRefusedPastTheLimitOnAResult) {
  EXPECT_TRUE(
      refused(run_sql("t", "-- streamcheck: operation\nSELECT repeat('x', 100000) FROM t a, t b;"),
              "my.sql:5: the result is larger than the limit of 256 MB"));
}

TEST(SqlTargets, HaveALongResultComparedUnderFaults) {
  for (const std::string option : {"", "unordered"}) {
    const Ran ran = run_sql(
        "t",
        "-- streamcheck: operation read-only " + option + "\nSELECT repeat('x', 300) || id FROM t;",
        one_plain_case);
    EXPECT_EQ(ran.status, 0) << ran;
  }
}

TEST(SqlTargets, HaveAFindingInAnInternalError) {
  const Ran ran = run_sql(
      "t", "-- streamcheck: operation\nDO $$ BEGIN RAISE index_corrupted; END $$;\nTABLE t;",
      one_plain_case);
  EXPECT_EQ(ran.status, 1) << ran;
  EXPECT_THAT(ran.out,
              HasSubstr("with and without the stream, the statement at my.sql:5 fails with"));
}

TEST(SqlTargets, HaveAFindingInAnErrorThatComesAndGoes) {
  const Ran ran = run_sql("t",
                          R"(-- streamcheck: operation
DO $$ BEGIN IF pg_stat_file('has-run', true) IS NULL THEN
  COPY (SELECT WHERE false) TO PROGRAM 'touch has-run'; RAISE division_by_zero;
END IF; END $$; TABLE t;)",
                          one_plain_case + Words{"--jobs", "1"});
  EXPECT_EQ(ran.status, 1) << ran;
  EXPECT_THAT(ran.err, HasSubstr("error-comes-and-goes-division-by-zero"));
}

TEST(SqlTargets, SayWhenTheOperationFailsWithoutAFault) {
  const Ran ran = run_sql(
      "t", "-- streamcheck: parameter n 0..1\n-- streamcheck: operation\nSELECT id / :n FROM t;",
      {"--seed", "1", "--cases", "8", "--json"});
  EXPECT_THAT(ran.json()["targets"][0]["judged"]["expected-result"]["reasons"].dump(),
              HasSubstr("the operation fails without a fault"));
}

TEST(SqlTargets, GiveTheirOwnActorsTheTurn) {
  const Ran ran = run_sql("t", R"(-- streamcheck: operation read-only
SELECT count(*) FROM t WHERE id > 0;
-- streamcheck: actor adder read-only
SELECT sum(id) FROM t;
-- streamcheck: actor appender
BEGIN; INSERT INTO t SELECT generate_series(-900, -1); COMMIT;)",
                          {"--seed", "1", "--cases", "24", "--json"});
  ASSERT_EQ(ran.status, 0) << ran;
  const nlohmann::json actors = ran.json()["targets"][0]["actors"];
  EXPECT_TRUE(actors.contains("adder") && actors.contains("appender")) << actors;
}

TEST(SqlTargets, SayWhatAShortRunHasNotTried) {
  const Ran ran = run_sql(
      "t", "-- streamcheck: operation\nTABLE t;\n-- streamcheck: event e\nSELECT;", one_plain_case);
  EXPECT_THAT(ran.out, testing::AllOf(HasSubstr("INCOMPLETE"),
                                      HasSubstr("my.sql: the event e never happened")));
}

TEST(SqlTargets, AreToldFromTheirEarlierTextInACampaign) {
  Program streamcheck;
  const auto fuzz_expecting = [&](const std::string& truth) {
    streamcheck.folder.write(
        "my.sql",
        "-- streamcheck: relations t\n-- streamcheck: setup\nCREATE TABLE t AS SELECT 1;\n-- "
        "streamcheck: operation\nTABLE t;\n-- streamcheck: expect\nSELECT " +
            truth);
    return streamcheck.run({"fuzz", "my.sql", "--seed", "1", "--cases", "1"}).out;
  };
  EXPECT_THAT(fuzz_expecting("false"), testing::Not(HasSubstr("earlier text")));
  EXPECT_THAT(fuzz_expecting("true"), HasSubstr("is from an earlier text of my.sql"));
}

}  // namespace
}  // namespace streamcheck
