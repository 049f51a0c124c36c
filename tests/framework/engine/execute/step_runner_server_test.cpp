#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.h"

namespace streamcheck {
namespace {

// A scan of 40 cold blocks, beside a reader of blocks 5 to 12.
class Actors : public testing::TestWithParam<const char*> {
 protected:
  // The streamified side's.
  std::string trace_of(const std::string& rest) {
    streamcheck_.folder.write("case.toml", fmt::format(R"(format = 2
target = "seq-scan"
io_method = "{}"
steps = [{{ op = "fetch", all = true }}]
actors = [{{ kind = "reader", first = 5, count = 8, streamed = true }}]
{}
settings = {{ shared_buffers = 1024 }}
fixture = {{ blocks = 40 }})",
                                                       GetParam(), rest));
    const Ran ran =
        streamcheck_.run({"replay", "--trace", "--require-complete", "case.toml", "--pg", "18.6"});
    EXPECT_EQ(ran.status, 0) << ran;
    return ran.out.substr(ran.out.find("\nwith the stream\n"));
  }

 private:
  Program streamcheck_;
};

const std::string reader_leads = R"(schedule = [{ gate = "step", to = 1, stays = true },
  { gate = "read", actor = 1, block = 5, to = 0)";

TEST_P(Actors, MeetAtAHeldReadAndAreTracedInColumns) {
  const std::string schedule = R"(schedule = [{ gate = "read", block = 5, to = 1 }])";
  const std::string trace = trace_of(schedule);
  EXPECT_THAT(trace, testing::ContainsRegex(
                         "the main session +the reader.*"
                         "==== turn from the main session to the reader, with its read held.*"
                         " {58}meet +t 5, in flight for the main session.*"
                         "==== turn from the reader to the main session, as it waits.*"
                         "release.* {58}hand-over +t 12"));
  const auto without_report = [](const std::string& text) {
    return text.substr(0, text.find("\n\n"));
  };
  EXPECT_EQ(without_report(trace_of(schedule)), without_report(trace));
}

TEST_P(Actors, ReadABlockThemselvesAfterAnothersReadHasFailed) {
  EXPECT_THAT(trace_of(reader_leads + R"( }]
faults = [{ kind = "eio", block = 5 }])"),
              testing::ContainsRegex("meet +t 5, in flight for the reader.*hand-over +t 39"));
}

TEST_P(Actors, OutliveOneThatIsTerminatedWithAReadInFlight) {
  EXPECT_THAT(trace_of(reader_leads + R"(, then = "terminate" }])"),
              testing::AllOf(testing::ContainsRegex("in flight for the reader.*hand-over +t 39"),
                             testing::HasSubstr("terminating connection")));
}

TEST_P(Actors, IncludeTwoStreamsOfOneBackend) {
  if (GetParam() == std::string("sync")) GTEST_SKIP() << "no read is in flight between two calls";
  Program streamcheck;
  streamcheck.folder.write("case.toml", fmt::format(R"(format = 1
target = "stream-api"
io_method = "{}"
steps = [{{ op = "in-step", rounds = 30, length = 24, cold_percent = 100 }}]
settings = {{ shared_buffers = 4096 }}
fixture = {{ blocks = 24 }})",
                                                    GetParam()));
  const Ran ran = streamcheck.run({"replay", "--trace", "case.toml", "--pg", "18.6"});
  EXPECT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(ran.out, testing::HasSubstr("in flight for the main session"));
}

TEST_P(Actors, MeetInGeneratedCases) {
  const Ran ran =
      Program().run({"run", "stream-api", "seq-scan", "btree-vacuum", "--no-corpus", "--io-method",
                     GetParam(), "--cases", "1", "--json", "--seed", "1", "--pg", "18.6"});
  ASSERT_EQ(ran.status, 0) << ran;
  const nlohmann::json targets = ran.json()["targets"];
  ASSERT_EQ(targets.size(), 3);
  for (const auto& target : targets) EXPECT_EQ(target["concurrent_cases"], 1) << target["name"];
}

INSTANTIATE_TEST_SUITE_P(EachMethod, Actors, testing::Values("sync", "worker", "io_uring"));

TEST(Schedule, OfTheSampleRunsAndOneThatNeverSwitchesIsAGap) {
  Program streamcheck;
  const Ran sample = streamcheck.run(
      {"replay", "--json", source_path("tests/samples/case-format-2.toml"), "--pg", "18.6"});
  EXPECT_EQ(sample.json()["targets"][0]["actors"], nlohmann::json({{"grow", 1}, {"reader", 1}}))
      << sample;
  streamcheck.folder.write("case.toml", R"(format = 2
target = "seq-scan"
steps = [{ op = "fetch", all = true }]
actors = [{ kind = "copy" }]
schedule = [{ gate = "block", block = 99, to = 1 }]
fixture = { blocks = 4 })");
  EXPECT_THAT(streamcheck.run({"replay", "case.toml"}).out,
              testing::HasSubstr("no switch of case.toml let another session run"));
}

TEST(Schedule, OfAFindingIsToldInASentence) {
  const Ran ran = Program().run({"run", "--mutant", "block-lost-after-meeting-a-read", "--seed",
                                 "1", "--cases", "4", "--fail-fast", "--no-corpus", "--json"});
  ASSERT_EQ(ran.status, 1) << ran;
  EXPECT_THAT(ran.json()["findings"][0]["smallest_case"].get<std::string>(),
              testing::ContainsRegex("take.+turns:.+read.+of.+block.+is.+(held|staged)"));
}

}  // namespace
}  // namespace streamcheck
