// The search of a patch to a library of our own. Each waits for a result, and none for a time.
#include <nlohmann/json.hpp>

#include "framework/system/files.h"
#include "tests/support/own_extension.h"

namespace streamcheck {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class DirectedSearch : public OwnExtension {
 protected:
  void patch_both_calls() {
    patch_and_install(edited("take_note(1);", "take_note(1 + count); /* caf\xE9 */",
                             edited("note(count)", "note(count + 1)")));
  }

  Ran fuzz(const Words& more, const std::string& pg = "./patched") {
    return streamcheck.run(
        Words{"fuzz", "tally.sql", "--pg", pg, "--seed", "1", "--json", "--no-corpus"} + more);
  }

  static constexpr const char* gap_key = "never-ran/contrib/tally/tally.c/count_blocks";
};

TEST_F(DirectedSearch, HasOnlyThePatchsGapsAndTheirKeysWaiveThem) {
  patch_both_calls();
  const Words gate{"tally.sql", "prewarm", "--patch", "my.patch",          "--io-method",
                   "sync",      "--cases", "1",       "--require-complete"};
  const Ran ran = run_with(gate);
  EXPECT_EQ(ran.status, 2) << ran;
  const json summary = ran.json();
  ASSERT_EQ(summary["gaps"].size(), 1) << ran;
  EXPECT_EQ(summary["gaps"][0]["key"], gap_key);
  EXPECT_EQ(summary["patch"]["functions"], json::parse(R"([
      {"path": "contrib/tally/tally.c", "name": "count_blocks", "entered": true}])"));
  EXPECT_GT(summary["patch"]["first_reached_seconds"], 0);
  EXPECT_LT(summary["patch"]["share_of_runs"], 1);

  const Ran waived = run_with(gate + Words{"--waive", gap_key});
  EXPECT_EQ(waived.status, 0) << waived;
  EXPECT_EQ(waived.json()["verdict"], "pass");
}

TEST_F(DirectedSearch, OfACampaignResumesAndMerges) {
  patch_both_calls();
  const Words directed{"--patch", "my.patch", "--time", "0.001"};
  const Ran first = fuzz(directed + Words{"--shard", "1/2", "--out", "a"});
  ASSERT_EQ(first.status, 0) << first;
  const Ran resumed = fuzz(directed + Words{"--shard", "1/2", "--out", "a"});
  EXPECT_THAT(resumed.err, HasSubstr("resuming"));
  EXPECT_GT(resumed.json()["patch"]["runs"], first.json()["patch"]["runs"]);
  const Ran other = fuzz(directed + Words{"--shard", "2/2", "--out", "b"});

  const json merged = streamcheck.run({"merge", "a", "b", "--out", "all", "--json"}).json();
  EXPECT_EQ(merged["patch"]["runs"],
            resumed.json()["patch"]["runs"].get<int>() + other.json()["patch"]["runs"].get<int>());
  EXPECT_EQ(merged["patch"]["files"][0]["never_ran"], json::array({line_with("out of reach")}));
  EXPECT_THAT(merged["gaps"].dump(), HasSubstr(gap_key));
}

TEST_F(DirectedSearch, OfACampaignIsNotMixedWithOneWithoutThePatch) {
  patch_both_calls();
  ASSERT_EQ(fuzz({"--patch", "my.patch", "--cases", "1", "--out", "a"}).status, 0);
  EXPECT_TRUE(refused(fuzz({"--cases", "1", "--out", "a"}), "patch"));
  ASSERT_EQ(fuzz({"--cases", "1", "--out", "b"}).status, 0);
  EXPECT_TRUE(refused(streamcheck.run({"merge", "a", "b", "--out", "all"}), "patch"));
}

TEST_F(DirectedSearch, VariesItsWayToALineThatNeedsOneValueOfEachOfTwoParameters) {
  patch_and_install(
      edited("  take_note(1);", R"c(  if (count % 8 == 5)
    if (RelationGetFillFactor(table, 0) % 4 == 1)
      ReadBuffer(table, 0);
  take_note(1);)c",
             edited("#include \"fmgr.h\"", "#include \"fmgr.h\"\n#include \"utils/rel.h\"")));
  streamcheck.folder.write(
      "tally.sql",
      edited("t AS SELECT generate_series(1, 3000)",
             "t WITH (fillfactor = :fill) AS SELECT generate_series(1, :rows)",
             "-- streamcheck: parameter fill 50..100\n-- streamcheck: parameter rows 1..4000\n" +
                 read_file(streamcheck.folder / "tally.sql")));
  const Ran ran = run_with({"tally.sql", "--patch", "my.patch", "--time", "9m", "--fail-fast"});
  EXPECT_EQ(ran.status, 1) << ran;
  EXPECT_THAT(ran.json()["findings"].dump(), HasSubstr("buffer-pin"));
}

}  // namespace
}  // namespace streamcheck
