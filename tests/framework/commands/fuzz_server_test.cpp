#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "framework/system/files.h"
#include "tests/support/program.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

std::map<std::string, std::string> files_in(const fs::path& folder,
                                            const std::string& extension = "") {
  std::map<std::string, std::string> files;
  std::error_code not_yet;
  for (const auto& entry : fs::directory_iterator(folder, not_yet)) {
    if (entry.path().string().ends_with(extension))
      files[entry.path().filename()] = read_file(entry.path());
  }
  return files;
}

class StoppedBy : public testing::TestWithParam<int> {};

TEST_P(StoppedBy, ItResumesWithItsFindingAndFinishesIt) {
  Program streamcheck;
  const Words fuzz{"fuzz",        "seq-scan",
                   "--mutant",    "strategy-dropped",
                   "--property",  "current-strategy",
                   "--no-corpus", "--seed",
                   "1",           "--json"};
  Running first = streamcheck.start(fuzz);
  ASSERT_TRUE(eventually(
      [&] { return !files_in(streamcheck.folder / "streamcheck-out", ".toml").empty(); }));
  EXPECT_TRUE(refused(streamcheck.run(fuzz), "already running"));
  first.signal(GetParam());
  first.wait();

  const Ran resumed = streamcheck.run(fuzz + Words{"--cases", "0"});
  ASSERT_EQ(resumed.status, 1) << resumed;
  EXPECT_GT(resumed.json()["cases"], 0);
  for (const json summary = resumed.json(); const json& finding : summary["findings"]) {
    EXPECT_EQ(finding["replays_failed"], 10);
    EXPECT_TRUE(fs::exists(streamcheck.folder / finding["file"]));
  }
  EXPECT_THAT(files_in(streamcheck.folder / "streamcheck-out", ".partial"), testing::IsEmpty());
}
INSTANTIATE_TEST_SUITE_P(Campaign, StoppedBy, testing::Values(SIGKILL, SIGINT));

TEST(Campaign, RunsTheSameCasesInPiecesAsInOneGo) {
  Program streamcheck;
  const Words fuzz{"fuzz", "amcheck-heap", "--seed", "4", "--io-method", "sync", "--json"};
  const json whole = streamcheck.run(fuzz + Words{"--cases", "20", "--out", "whole"}).json();
  EXPECT_EQ(streamcheck.run(fuzz + Words{"--cases", "3"}).json()["cases"], 3);
  EXPECT_EQ(streamcheck.run(fuzz + Words{"--cases", "20", "--time", "0.001"}).json()["cases"], 4);
  const json pieces = streamcheck.run(fuzz + Words{"--cases", "20"}).json();
  for (const char* key : {"cases", "reached", "states", "events"})
    EXPECT_EQ(pieces["targets"][0][key], whole["targets"][0][key]) << key;
}

TEST(Campaign, GoesOnPastCrashes) {
  // On 18.6, since from 19 on timing decides how many cases have I/O in flight at a reset.
  const Ran ran = Program().run({"fuzz", "stream-api", "--pg", "18.6", "--mutant",
                                 "reset-crashes-during-io", "--no-corpus", "--property", "no-crash",
                                 "--seed", "1", "--cases", "48", "--json"});
  ASSERT_EQ(ran.status, 1) << ran;
  EXPECT_EQ(ran.json()["cases"], 48);
  ASSERT_EQ(ran.json()["findings"].size(), 1);
  EXPECT_GT(ran.json()["findings"][0]["count"], 1);
}

TEST(Campaign, ShardsAddUpToTheWholeAndMergeIsIdempotent) {
  Program streamcheck;
  const Words fuzz{"fuzz", "amcheck-heap", "--seed", "4", "--io-method", "sync", "--json"};
  const json whole = streamcheck.run(fuzz + Words{"--cases", "32"}).json()["targets"][0];
  streamcheck.run(fuzz + Words{"--cases", "16", "--shard", "1/2", "--out", "a"});
  streamcheck.run(fuzz + Words{"--cases", "16", "--shard", "2/2", "--out", "b"});

  const Ran merged = streamcheck.run({"merge", "a", "b", "--out", "all", "--json"});
  for (const char* key : {"cases", "reached", "states", "events"})
    EXPECT_EQ(merged.json()["targets"][0][key], whole[key]) << key;
  const auto files = files_in(streamcheck.folder / "all");
  EXPECT_EQ(streamcheck.run({"merge", "b", "all", "a", "a", "--out", "all", "--json"}).out,
            merged.out);
  EXPECT_EQ(files_in(streamcheck.folder / "all"), files);
}

TEST(Campaign, ASweepFiresEveryFaultUnderEveryMethod) {
  Program streamcheck;
  streamcheck.folder.write(
      "small.sql",
      "-- streamcheck: relations t\n-- streamcheck: setup\nCREATE TABLE t AS SELECT "
      "generate_series(1, 900);\n-- streamcheck: operation read-only\nSELECT count(*) FROM t;");
  const json methods =
      streamcheck.run({"run", "small.sql", "--cases", "1", "--json"}).json()["io_methods"];
  for (const std::string method : methods) {
    const Ran ran = streamcheck.run({"fuzz", "small.sql", "--sweep", "--seed", "1", "--cases", "1",
                                     "--io-method", method, "--out", method, "--json"});
    ASSERT_EQ(ran.status, 0) << ran;
    // It writes nothing, and only one I/O method has workers.
    EXPECT_EQ(ran.json()["targets"][0]["faults_fired"][method].size(), method == "worker" ? 12 : 11)
        << ran;
    // Four blocks, and 14 plans for each.
    EXPECT_GT(ran.json()["cases"], 56);
  }
}

TEST(Campaign, GoesOnPastATargetWhoseSetUpBreaksAlsoWhenItResumes) {
  Program streamcheck;
  streamcheck.folder.write(
      "late.sql",
      "-- streamcheck: relations t\n-- streamcheck: parameter n 0..1\n-- streamcheck: setup\n"
      "CREATE TABLE t AS SELECT generate_series(1, 500 / :n);\n-- streamcheck: operation\nTABLE "
      "t;");
  for (const int cases : {8, 12}) {
    const Ran ran = streamcheck.run(
        {"fuzz", "late.sql", "prewarm", "--seed", "1", "--cases", std::to_string(cases), "--json"});
    EXPECT_TRUE(refused(ran, "late.sql:4: division by zero, with n = 0"));
    EXPECT_EQ(ran.json()["verdict"], "incomplete");
    EXPECT_EQ(ran.json()["targets"][1]["cases"], cases);
    EXPECT_THAT(read_file(streamcheck.folder / "streamcheck-out/report.html"),
                testing::HasSubstr("with n = 0"));
  }
}

}  // namespace
}  // namespace streamcheck
