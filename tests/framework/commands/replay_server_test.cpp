#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <fstream>
#include <regex>

#include "framework/system/files.h"
#include "tests/support/program.h"
#include "tests/support/stock_server.h"

namespace streamcheck {
namespace {

using testing::HasSubstr;

std::string known_bug(const std::string& name) {
  return source_path("corpus/" + name + ".toml");
}

std::string first_match(const std::string& text, const char* pattern) {
  std::smatch found;
  return std::regex_search(text, found, std::regex(pattern)) ? found.str(1) : "";
}

// What the script of a known bug prints on a server that has none of our libraries.
std::string shown_by(const std::string& name, const std::string& found_on,
                     const std::string& run_on) {
  Program streamcheck;
  const Ran ran = streamcheck.run({"replay", "--sql", known_bug(name), "--pg", found_on});
  EXPECT_EQ(ran.status, 0) << ran;
  std::istringstream options(first_match(ran.out, "--   postgres (.*)"));
  const Announce silently = [](const std::string&) {};
  const ServerEnvironment environment(find_install(run_on, silently), silently);
  return StockCluster(environment, {std::istream_iterator<std::string>(options), {}})
      .psql(streamcheck.folder.write("bug.sql", ran.out))
      .output;
}

TEST(ReplaySql, ShowsARescanWithoutItsRing) {
  EXPECT_EQ(shown_by("rescan-after-growth-has-no-strategy", "18.6", "18.6"),
            "expected: 1 block(s) accessed through a ring\nthis server gives:\n0");
}

TEST(ReplaySql, ShowsARowLostAfterAReversal) {
  EXPECT_EQ(shown_by("tid-range-cursor-loses-rows", "18.6", "18.6"),
            "expected: 1 row(s): 1\nthis server gives:");
}

TEST(ReplaySql, ShowsAScanLeavingItsRing) {
  const std::string shown = shown_by("pins-fill-the-ring", "18.6", "18.6");
  EXPECT_GT(std::stoi(first_match(shown, "gives:\n(\\d+)")),
            2 * std::stoi(first_match(shown, "about (\\d+)")))
      << shown;
}

TEST(ReplaySql, ShowsLocalBuffersRunningOutOnlyBeforeTheFix) {
  EXPECT_THAT(shown_by("temporary-scan-pins-every-buffer", "18.4", "18.4"),
              HasSubstr("no empty local buffer available"));
  EXPECT_THAT(shown_by("temporary-scan-pins-every-buffer", "18.4", "18.6"),
              testing::Not(HasSubstr("ERROR")));
}

TEST(ReplaySql, ShowsCursorsRunningOutOfBuffersOnlyBeforeTheFix) {
  for (const auto& [name, error] :
       {std::pair{"temporary-cursors-pin-every-buffer", "no empty local buffer available"},
        std::pair{"cursors-pin-every-shared-buffer", "no unpinned buffers available"}}) {
    EXPECT_THAT(shown_by(name, "17.10", "17.10"), HasSubstr(error));
    EXPECT_THAT(shown_by(name, "17.10", "18.6"), testing::Not(HasSubstr("ERROR")));
  }
}

TEST(ReplaySql, ShowsAForeignTemporaryTableBeingReadOnlyBeforeTheFix) {
  EXPECT_THAT(shown_by("foreign-temporary-table", "18.4", "18.4"), testing::EndsWith(" rows"));
  EXPECT_THAT(shown_by("foreign-temporary-table", "18.4", "18.6"),
              testing::EndsWith("gives:\nrefused"));
}

TEST(ReplaySql, IsRefusedWhereSqlCannotShowTheBug) {
  EXPECT_TRUE(refused(
      Program().run({"replay", "--sql", known_bug("rescan-frees-the-strategy"), "--pg", "18.6"}),
      "a step in C"));
  EXPECT_TRUE(refused(
      Program().run({"replay", "--sql", known_bug("foreign-temporary-table"), "--pg", "18.6"}),
      "does not fail"));
}

TEST(ReplayTap, PrintsPerlOrElseTheCaseInWords) {
  Program streamcheck;
  const Ran ran = streamcheck.run(
      {"replay", "--tap", known_bug("tid-range-cursor-loses-rows"), "--pg", "18.6"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(ran.err, HasSubstr("could not be tried on the tested build"));
  EXPECT_THAT(ran.out, testing::ContainsRegex(
                           "EXTRA_INSTALL='contrib/pg_buffercache'.*wal_level => 'replica'"));
  EXPECT_THAT(ran.out,
              testing::ContainsRegex("attempt.+FETCH BACKWARD 1 FROM c0.+@due = .'1'.;.is_deeply"));
  // Perl checks the syntax against modules that define nothing.
  streamcheck.folder.write("PostgreSQL/Test/Cluster.pm", "1;");
  streamcheck.folder.write("PostgreSQL/Test/Utils.pm", "1;");
  const Ran checked =
      streamcheck.run_other({"perl", "-I.", "-c", streamcheck.folder.write("bug.pl", ran.out)});
  EXPECT_EQ(checked.status, 0) << checked;

  const Ran words =
      streamcheck.run({"replay", "--tap", known_bug("failsafe-keeps-the-ring"), "--pg", "18.4"});
  EXPECT_EQ(words.status, 2);
  EXPECT_THAT(words.err, HasSubstr("needs an event at a given block"));
  EXPECT_THAT(words.out,
              HasSubstr("At visit 1 of block 0 of t, the wraparound failsafe becomes due."));
}

TEST(ReplayTap, OfAFolderIsTheFirstTestThatCanBeWritten) {
  Program streamcheck;
  const std::string failing = R"(format = 3
target = "my.sql"
sql = """
-- streamcheck: relations t
-- streamcheck: setup
CREATE TABLE t AS SELECT generate_series(1, 900); ANALYZE t;
-- streamcheck: operation
SELECT count(*) FROM t;
-- streamcheck: expect
SELECT count(*) = 1 FROM t;"""
fixture = {}
)";
  streamcheck.folder.write("cases/a.toml", failing + "events = [{ kind = 'evict' }]\n");
  streamcheck.folder.write("cases/b.toml", failing);
  const Ran ran = streamcheck.run({"replay", "--tap", "cases"});
  EXPECT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(ran.err, testing::ContainsRegex("a.toml gives no test.*b.toml gives a test"));
  EXPECT_THAT(ran.out, HasSubstr("use PostgreSQL::Test::Cluster;"));
  // ANALYZE has drawn some.
  EXPECT_THAT(streamcheck.run({"replay", "--summary", "cases/b.toml"}).out,
              testing::ContainsRegex("draws.random.numbers"));
}

TEST(Replay, KnowsABugThatHasItsOwnSqlTarget) {
  const Ran ran =
      Program().run({"replay", known_bug("index-only-scan-beside-vacuum"), "--pg", "18.6"});
  EXPECT_THAT(ran.out, HasSubstr("KNOWN index-only-scan-beside-vacuum.sql: any-schedule"));
  EXPECT_THAT(
      Program()
          .run({"replay", "--tap", known_bug("index-only-scan-beside-vacuum"), "--pg", "18.6"})
          .out,
      testing::ContainsRegex("FETCH c.+finish_with.+VACUUM.+MOVE FORWARD"));
}

TEST(Replay, SaysWhatACaseWasFoundWithAndNowLacks) {
  const Words replay{"replay", source_path("tests/samples/case-format-3.toml"), "--pg", "18.6"};
  const Ran ran = Program().run(replay);
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, testing::AllOf(testing::StartsWith("INCOMPLETE"),
                                      HasSubstr("--baseline /opt/pg/master"),
                                      HasSubstr("--enable-cassert"), HasSubstr("/opt/pg/patched")));
}

TEST(Replay, TracesBothSidesAndMarksTheBreach) {
  const Ran ran = Program().run(
      {"replay", "--trace", known_bug("rescan-after-growth-has-no-strategy"), "--pg", "18.6"});
  EXPECT_THAT(
      ran.out,
      testing::ContainsRegex(
          "without the stream.*>>> read +t 0, ring of.*with the stream.*>>> read +t 0, no ring"));
}

TEST(Replay, WaitsBeforeTheFailingStepWithALiveBackend) {
  Program streamcheck;
  mkfifo((streamcheck.folder / "keyboard").c_str(), S_IRWXU);
  std::fstream keyboard(streamcheck.folder / "keyboard", std::ios::in | std::ios::out);
  Running replay = streamcheck.start_in_shell(
      "exec \"$@\" <keyboard",
      {"replay", "--wait", known_bug("rescan-frees-the-strategy"), "--pg", "18.6"});
  ASSERT_TRUE(eventually([&] { return replay.err().find("press Enter") != std::string::npos; }))
      << replay.err();
  EXPECT_THAT(replay.err(), HasSubstr("rescan_with_params"));
  EXPECT_THAT(read_file("/proc/" + first_match(replay.err(), "gdb -p (\\d+)") + "/cmdline"),
              HasSubstr("idle in transaction"));
  keyboard << "\n" << std::flush;
  EXPECT_EQ(replay.wait().status, 0);
}

TEST(Replay, LooksAheadAsFarAsTheTablespaceAllows) {
  const auto blocks_named_at_once = [](int concurrency) {
    Program streamcheck;
    streamcheck.folder.write("case.toml", fmt::format(R"(format = 1
target = "my.sql"
eager = true
sql = """
-- streamcheck: relations t
-- streamcheck: setup
ALTER TABLESPACE pg_default SET (effective_io_concurrency = {});
CREATE TABLE t AS SELECT generate_series(1, 9000);
-- streamcheck: operation
TABLE t LIMIT 1;"""
settings = {{ io_combine_limit = 2, effective_io_concurrency = 1 }}
fixture = {{}})",
                                                      concurrency));
    const std::string trace =
        streamcheck.run({"replay", "--trace", "case.toml", "--pg", "18.6"}).out;
    return first_match(trace, "with the stream[^]*ask +t (\\d+)");
  };
  EXPECT_EQ(blocks_named_at_once(1), "4");
  EXPECT_EQ(blocks_named_at_once(9), "20");
}

}  // namespace
}  // namespace streamcheck
