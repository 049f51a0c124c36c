// Runs that once ended in a pass, or in exit status 0, without having earned it.
#include <fcntl.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "framework/system/files.h"
#include "tests/support/own_extension.h"

namespace streamcheck {
namespace {

using testing::HasSubstr;

testing::AssertionResult is_untested(const Ran& ran, const std::string& cause) {
  if (ran.status == 2 && ran.json()["verdict"] == "untested" &&
      ran.json()["untested"].get<std::string>().find(cause) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "wanted untested with \"" << cause << "\", got " << ran;
}

using Untested = OwnExtension;

TEST_F(Untested, IsARunWithoutACaseOfWhatWasAskedFor) {
  EXPECT_TRUE(is_untested(
      streamcheck.run({"run", "tid-range-scan", "--cases", "0", "--json", "--junit", "junit.xml"}),
      "no case was run"));
  EXPECT_THAT(read_file(streamcheck.folder / "junit.xml"), HasSubstr("<error type=\"untested\""));
  EXPECT_TRUE(is_untested(streamcheck.run({"run", "prewarm", "index-scan", "--pg", "18.6",
                                           "--cases", "1", "--no-corpus", "--json"}),
                          "index-scan is skipped"));
  EXPECT_TRUE(is_untested(streamcheck.run({"exec", "--json", "--io-method", "sync", "--", "true"}),
                          "opened no stream"));
}

// Only an autovacuum worker can write that file again, and it scans catalogs to do so.
TEST_F(Untested, IsACommandDuringWhichOnlyAutovacuumWorks) {
  const Ran ran = streamcheck.run({"exec", "--json", "--io-method", "sync", "--set",
                                   "autovacuum_naptime=1", "--", "sh", "-c",
                                   "cd \"$PGHOST\"/base/5; rm pg_internal.init; until [ -e "
                                   "pg_internal.init ]; do sleep 0.1; done"});
  EXPECT_TRUE(is_untested(ran, "opened no stream"));
  EXPECT_GT(ran.json()["targets"][0]["judged"]["no-early-end"]["held"], 0) << ran;
}

TEST_F(Untested, IsAPatchWithoutCode) {
  write_diff("one\n", "two\n", "doc/src/sgml/config.sgml");
  EXPECT_TRUE(
      is_untested(streamcheck.run({"run", "--patch", "my.patch", "--json"}), "changes no code"));
}

TEST_F(Untested, IsAPatchOfWhichOnlyTheFunctionRan) {
  patch_and_install(edited("take_note(count);", "take_note(count + 1);"));
  EXPECT_TRUE(is_untested(run_tally({"--io-method", "sync"}), "no changed line ran"));
  const std::string mail = read_file(streamcheck.folder / "streamcheck-out/summary.txt");
  EXPECT_THAT(mail, testing::AllOf(testing::ContainsRegex("could.not.test"),
                                   testing::Not(HasSubstr("short-read"))));
}

using Reports = OwnExtension;

TEST_F(Reports, SayWhatThePatchGotAndDoNotOutliveARefusal) {
  patch_and_install(edited("take_note(1)", "take_note(2)"));
  create_symlink("behind.xml", streamcheck.folder / "junit.xml");
  streamcheck.folder.write("streamcheck-out/saved.toml", "");
  const Words options{"prewarm", "--io-method", "sync", "--junit", "junit.xml"};
  const Ran ran = run_tally(options);
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_TRUE(is_symlink(streamcheck.folder / "junit.xml"));
  EXPECT_THAT(read_file(streamcheck.folder / "behind.xml"), HasSubstr("tally.sql"));
  const std::string mail = read_file(streamcheck.folder / "streamcheck-out/summary.txt");
  EXPECT_THAT(mail.substr(0, mail.find("What was not tested")),
              testing::AllOf(HasSubstr("tally.sql."), testing::Not(HasSubstr("prewarm"))));

  EXPECT_TRUE(refused(run_tally(options + Words{"--time", "soon"}), "--time"));
  for (const char* file :
       {"streamcheck-out/summary.txt", "streamcheck-out/patch-report.html", "behind.xml"})
    EXPECT_FALSE(exists(streamcheck.folder / file)) << file;
  EXPECT_TRUE(exists(streamcheck.folder / "streamcheck-out/saved.toml"));
}

TEST_F(Reports, NameEveryDiffOfAFolder) {
  patch_and_install(edited("take_note(1)", "take_note(2)"));
  streamcheck.folder.write("v1/v1-0001-empty.patch", "");
  streamcheck.folder.write("v1/v1-0002-x.patch.txt", read_file(streamcheck.folder / "my.patch"));
  streamcheck.folder.write("v1/docs", "--- a/README\n+++ b/README\n@@ -1 +1 @@\n-a\n+b\n");
  streamcheck.folder.write("v1/notes.txt", "to do");
  const Ran ran = run_with({"tally.sql", "--patch", "v1", "--cases", "1", "--io-method", "sync"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_EQ(ran.json()["patch"]["diffs"], nlohmann::json({"v1/docs", "v1/v1-0002-x.patch.txt"}));
  EXPECT_EQ(ran.json()["patch"]["files"].at(0)["ran"], 1);
}

using Waivers = OwnExtension;

TEST_F(Waivers, OfALeakedPinDoNotCoverALeakedRelation) {
  const std::string leak = "tally.sql/no-crash/resource-was-not-closed";
  patch_and_install(
      edited("  relation_close(table, AccessShareLock);\n", "",
             edited("    let_go(buffer);", "    if (count != 1)\n      let_go(buffer);")));
  const Words run{"tally.sql", "--cases", "1", "--io-method", "sync", "--fail-fast", "--waive"};
  const Ran ran = run_with(run + Words{leak + "-buffer-pin", "--waive", leak});
  EXPECT_EQ(ran.status, 1) << ran;
  EXPECT_EQ(ran.finding_with(leak + "-relation")["fails"], true) << ran;
  EXPECT_THAT(ran.json()["notes"].dump(), HasSubstr(leak + "-buffer-pin, " + leak + "-relation"));
}

using Crashes = OwnExtension;

TEST_F(Crashes, AreToldApartByTheirFunction) {
  patch_and_install(edited("take_note(1);", "*(volatile int *) 0 = 1;"));
  const Ran ran = run_with({"tally.sql", "--cases", "1", "--io-method", "sync", "--fail-fast"});
  EXPECT_THAT(ran.out + ran.err, HasSubstr("Segmentation fault in count_blocks()")) << ran;
}

TEST(KnownBug, ClaimsOnlyTheRowsThatItPredicts) {
  const Words replay{"replay", source_path("corpus/tid-range-cursor-loses-rows.toml"), "--pg",
                     "18.6", "--json"};
  for (const Words& baseline : {Words{}, Words{"--baseline", "18.6"}}) {
    const Ran known = Program().run(replay + baseline);
    EXPECT_EQ(known.status, 0) << known;
    EXPECT_EQ(known.json()["findings"].at(0)["known"], true);
    const Ran beside = Program().run(replay + baseline + Words{"--mutant", "tid-range-not-reset"});
    EXPECT_EQ(beside.status, 1) << beside;
    EXPECT_EQ(beside.json()["findings"].at(0)["known"], false);
  }
}

TEST(SameBuild, OnBothSidesIsNoted) {
  const Ran ran = Program().run({"run", "prewarm", "--pg", "18.6", "--baseline", "18.6", "--cases",
                                 "1", "--io-method", "sync", "--no-corpus"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("are the same build"));
}

TEST(Suspension, DoesNotCountAgainstTheTime) {
  Program streamcheck;
  Running running = streamcheck.start(
      {"fuzz", "prewarm", "--time", "2s", "--jobs", "1", "--no-corpus", "--json"});
  ASSERT_TRUE(eventually([&] { return exists(streamcheck.folder / "streamcheck-out/.lock"); }));
  running.signal(SIGSTOP);
  std::this_thread::sleep_for(std::chrono::seconds(3));
  const auto resumed = std::chrono::steady_clock::now();
  running.signal(SIGCONT);
  const Ran ran = running.wait();
  EXPECT_GT(std::chrono::steady_clock::now() - resumed, std::chrono::milliseconds(1500)) << ran;
}

TEST(Limits, OfFileSizeAreNamed) {
  EXPECT_TRUE(refused(
      Program().start_in_shell("ulimit -f 2000; \"$@\"", {"run", "prewarm", "--cases", "1"}).wait(),
      "File too large"));
}

TEST(Merge, EndsAtSigterm) {
  Program streamcheck;
  // It waits for ever to read this logbook.
  std::filesystem::create_directory(streamcheck.folder / "slow");
  const std::filesystem::path logbook = streamcheck.folder / "slow/campaign-1-0.json";
  ASSERT_EQ(mkfifo(logbook.c_str(), S_IRWXU), 0);
  Running running = streamcheck.start({"merge", "slow"});
  const Descriptor writer(open(logbook.c_str(), O_WRONLY | O_CLOEXEC));
  running.signal(SIGTERM);
  ASSERT_TRUE(eventually([&] { return running.has_ended(); }));
  EXPECT_EQ(running.wait().status, 128 + SIGTERM);
}

}  // namespace
}  // namespace streamcheck
