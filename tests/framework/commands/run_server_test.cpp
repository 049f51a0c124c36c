#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "framework/system/files.h"
#include "tests/support/program.h"

namespace streamcheck {
namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST(Run, SummarisesInJson) {
  Program streamcheck;
  const Ran ran = streamcheck.run({"run", "prewarm", "--seed", "1", "--cases", "20", "--io-method",
                                   "sync", "--json", "--junit", "reports/junit.xml"});
  ASSERT_EQ(ran.status, 0) << ran;
  const json summary = ran.json();
  EXPECT_EQ(summary["seed"], 1);
  EXPECT_EQ(summary["cases"], 20);
  EXPECT_TRUE(summary["server"].is_string() && summary["seconds"].is_number() &&
              summary["findings"].is_array());
  const json& target = summary["targets"][0];
  EXPECT_EQ(target["legacy_by"], "reference");
  EXPECT_EQ(target["streamified_by"], "server");
  EXPECT_TRUE(target["skipped"].is_null());
  EXPECT_EQ(summary["verdict"], "pass");
  EXPECT_EQ(summary["gaps"], json::array());
  EXPECT_EQ(target["faults_fired"]["sync"].size(), 11);
  EXPECT_GE(target["faulted_runs"], 40);
  EXPECT_GT(target["judged"]["pin-limit"]["held"], 40);
  EXPECT_GT(target["judged"]["ring-footprint"]["reasons"]["legacy reads without a ring"], 0);
  EXPECT_THAT(read_file(streamcheck.folder / "reports/junit.xml"), HasSubstr(R"(name="prewarm")"));
}

TEST(Run, IsIncompleteWithTooFewCases) {
  const Words run{"run", "gin-vacuum", "--cases", "1", "--no-corpus"};
  const Ran ran = Program().run(run + Words{"--json", "--require-complete"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_EQ(ran.json()["verdict"], "incomplete");
  EXPECT_EQ(ran.json()["gaps"][0]["target"], "gin-vacuum");
}

TEST(Run, ReachesEveryDueStateInTheSecondBatch) {
  for (const Words& run : {Words{"stream-api", "seq-scan", "cursors", "--cases", "38"},
                           Words{"heap-vacuum", "gist-vacuum", "hash-vacuum", "--cases", "18"}}) {
    const Ran ran = Program().run(
        Words{"run", "--seed", "1", "--io-method", "sync", "--no-corpus", "--json"} + run);
    ASSERT_EQ(ran.status, 0) << ran;
    EXPECT_THAT(ran.json()["gaps"].dump(), testing::Not(HasSubstr("never came up")));
  }
}

TEST(Run, AcceptsAResetThatGivesItsReadsUp) {
  const Ran ran = Program().run({"run", "stream-api", "--pg", "18.6", "--io-method", "worker",
                                 "--seed", "1", "--cases", "20", "--no-corpus", "--mutant",
                                 "fix/abandon-reads-on-reset", "--json"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_GT(ran.json()["targets"][0]["stream_states"]["worker"]["end-with-io"], 0);
}

TEST(Run, DoesNotCountAReadThatWasGivenUpAsInFlight) {
  const Program streamcheck;
  // Short of pins, the stream leaves a read pending. Its end gives up the read of block 1,
  // and then starts that of block 2.
  streamcheck.folder.write("case.toml", R"(format = 3
target = "bitmap-heap-scan"
io_method = "worker"
mutant = "fix/abandon-reads-on-reset"
steps = [{ op = "fetch", count = 1 }]
settings = { shared_buffers = 128, effective_io_concurrency = 0 }
fixture = { blocks = 3, rows_per_block = 1 }
)");
  const Ran ran = streamcheck.run({"replay", "case.toml", "--pg", "18.6", "--json"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_GT(ran.json()["targets"][0]["stream_states"]["worker"]["end-with-io"], 0);
}

TEST(Releases, APathThatOnlyTheBaselineStreamsIsAGap) {
  const Ran ran = Program().run({"run", "btree-vacuum", "gin-vacuum", "--pg", "17.10", "--baseline",
                                 "18.6", "--seed", "1", "--cases", "1", "--no-corpus"});
  EXPECT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(
      ran.out,
      testing::AllOf(
          HasSubstr("the baseline streams the path, and this build does not (1)\n  btree-vacuum"),
          HasSubstr("no stream was opened for the path on either side (1)\n  gin-vacuum")));
}

TEST(Run, GivesTheSameCasesWhateverTheJobs) {
  Program streamcheck;
  const auto tally = [&](const char* jobs) {
    // Which allocations and opens there are to fail depends on what a backend has done before.
    const json target = streamcheck
                            .run({"run", "amcheck-heap", "--pg", "18.6", "--seed", "3", "--cases",
                                  "20", "--jobs", jobs, "--json"})
                            .json()["targets"][0];
    return json{target["cases"],
                target["reached"],
                target["states"],
                target["events"],
                target["faults_fired"]["sync"]["eio"],
                target["faults_fired"]["worker"]["corrupt"]};
  };
  const json alone = tally("1");
  EXPECT_EQ(alone[0], 20);
  EXPECT_EQ(tally("3"), alone);
}

TEST(Run, FindsBothHalvesOfTheStrategyBugFromGeneratedCases) {
  Program streamcheck;
  const Ran ran =
      streamcheck.run({"run", "seq-scan", "--pg", "18.6", "--no-corpus", "--strict", "--property",
                       "current-strategy", "--seed", "1", "--cases", "24", "--json"});
  ASSERT_EQ(ran.status, 1) << ran;
  for (const std::string half : {"missing", "freed"}) {
    const json finding = ran.finding_with("heap-scan/current-strategy/" + half + "-after-rescan");
    ASSERT_FALSE(finding.is_null()) << half << ran;
    EXPECT_EQ(finding["known"], true);
    const std::string saved = read_file(streamcheck.folder / finding["file"]);
    const std::string lists =
        saved.substr(0, std::min(saved.find("\nsettings ="), saved.find("\nfixture =")));
    EXPECT_LE(std::ranges::count(lists, '{'), 5) << saved;

    const Words replay{"replay", finding["file"], "--pg", "18.6", "--strict"};
    EXPECT_EQ(streamcheck.run(replay).status, 1);
    EXPECT_EQ(streamcheck.run(replay + Words{"--mutant", "fix/recreate-stream-on-rescan"}).status,
              0);
  }
}

TEST(Run, SaysWhenAKnownBugIsGone) {
  const Ran ran = Program().run({"replay", source_path("corpus/rescan-frees-the-strategy.toml"),
                                 "--pg", "18.6", "--mutant", "fix/recreate-stream-on-rescan"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("rescan-frees-the-strategy.toml no longer reproduces"));
}

TEST(Releases, TheBugsFixedAfter18Point4AreFoundThereAndGoneLater) {
  Program streamcheck;
  const Ran ran = streamcheck.run({"run", "seq-scan", "--pg", "18.4", "--no-corpus", "--strict",
                                   "--seed", "1", "--cases", "22", "--json"});
  Words replay{"replay", "--pg", "18.6", "--strict"};
  for (const char* signature : {"stream/pin-limit/out-of-local-buffers",
                                "seq-scan/expected-result/foreign-temporary-table-is-read"}) {
    const json finding = ran.finding_with(signature);
    ASSERT_FALSE(finding.is_null()) << signature << ran;
    replay.push_back(finding["file"]);
  }
  const Ran fixed = streamcheck.run(replay);
  EXPECT_EQ(fixed.status, 0) << fixed;
}

class EachRelease : public testing::TestWithParam<const char*> {};

TEST_P(EachRelease, HasItsKnownBugsAndNoOthers) {
  const Ran ran =
      Program().run({"run", "--pg", GetParam(), "--seed", "1", "--cases", "1", "--json"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_EQ(ran.json()["no_longer_reproduced"], json::array());
  EXPECT_EQ(ran.json()["uncovered_streams"], json::array());
}
INSTANTIATE_TEST_SUITE_P(Provisioned, EachRelease, testing::Values("17.10", "18.4", "18.6"));

TEST(Releases, ABaselineShowsTheTwoReadRetryDifferences) {
  const Ran ran = Program().run({"run", "prewarm", "bitmap-heap-scan", "btree-vacuum", "--baseline",
                                 "17.10", "--pg", "18.6", "--seed", "1", "--cases", "4", "--json"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_EQ(ran.json()["targets"][2]["legacy_by"], "baseline");
  for (const std::string fault : {"eintr", "mid-block-short-read"}) {
    EXPECT_FALSE(
        ran.finding_with("storage/errors-surface/only-baseline-survives-" + fault).is_null())
        << ran;
  }
}

TEST(Releases, WhatOneFixedIsNewWithTheBuildsSwapped) {
  const auto replay = [](const char* tested, const char* baseline) {
    return Program().run({"replay", source_path("corpus/foreign-temporary-table.toml"),
                          source_path("corpus/tid-range-cursor-loses-rows.toml"), "--pg", tested,
                          "--baseline", baseline, "--json"});
  };
  const Ran forward = replay("18.6", "18.4");
  ASSERT_EQ(forward.status, 0) << forward;
  EXPECT_EQ(forward.json()["fixed"][0]["signature"],
            "seq-scan/expected-result/foreign-temporary-table-is-read");
  EXPECT_EQ(forward.json()["findings"].size(), 1);
  EXPECT_EQ(forward.json()["findings"][0]["change"], "unchanged");

  const Ran back = replay("18.4", "18.6");
  ASSERT_EQ(back.status, 1) << back;
  EXPECT_EQ(back.finding_with("seq-scan/expected-result/foreign-temporary-table-is-read")["change"],
            "new");
  EXPECT_EQ(back.json()["fixed"], json::array());
}

TEST(Run, ShowsTwoMutantsAsTwoFindingsAndWaivesEach) {
  Program streamcheck;
  const Words run{"run",         "pgstatindex",
                  "--pg",        "18.6",
                  "--seed",      "1",
                  "--cases",     "1",
                  "--no-corpus", "--json",
                  "--mutant",    "pgstatindex-drops-last-block,pgstatindex-forgets-strategy",
                  "--io-method", "sync",
                  "--property",  "same-result",
                  "--property",  "expected-result",
                  "--property",  "same-side-effects"};
  const Ran ran = streamcheck.run(run);
  const json findings = ran.json()["findings"];
  ASSERT_EQ(findings.size(), 2) << ran;
  EXPECT_EQ(ran.finding_with("pgstatindex/same-result/report"),
            ran.finding_with("pgstatindex/expected-result/report"));

  // The printed command works as it stands.
  EXPECT_EQ(streamcheck.run_other({"sh", "-c", findings[0]["replay"]}).status, 1);
  const Words replay{"replay", findings[0]["file"], "--pg",
                     "18.6",   "--waive",           findings[0]["signature"]};
  EXPECT_EQ(streamcheck.run(replay).status, 0);
  streamcheck.folder.write(
      "waivers", findings[1]["signature"].get<std::string>() + " on purpose\na/b/c old\n");
  const Ran waived = streamcheck.run(run + Words{"--waive", "waivers"});
  EXPECT_EQ(waived.status, 1) << waived;
  EXPECT_EQ(waived.json()["findings"][1]["waiver_reason"], "on purpose");
  EXPECT_EQ(waived.json()["unmatched_waivers"], json::array({"a/b/c"}));
}

TEST(Run, SkipsAPathThatOnlyAPatchStreamsWithoutAGap) {
  const Words run{"run", "index-scan", "--pg", "18.6", "--baseline", "18.6", "--no-corpus"};
  EXPECT_EQ(Program().run(run + Words{"--bisect"}).status, 125);
  const Ran ran = Program().run(run + Words{"prewarm", "--cases", "1", "--json"});
  EXPECT_EQ(ran.json()["targets"][0]["skipped"], "this server does not stream it");
  EXPECT_THAT(ran.json()["gaps"].dump(), testing::Not(HasSubstr("index-scan")));
}

TEST(Releases, ABugThatTheBaselineSharesIsNotCalledGone) {
  const Ran ran = Program().run({"replay", source_path("corpus/pins-fill-the-ring.toml"), "--pg",
                                 "18.6", "--baseline", "18.4", "--json"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_EQ(ran.json()["no_longer_reproduced"], json::array());
}

}  // namespace
}  // namespace streamcheck
