#include <nlohmann/json.hpp>

#include "tests/support/own_extension.h"
#include "tests/support/refusal.h"

namespace streamcheck {
namespace {

using testing::HasSubstr;

// One moves the code after it, one is a deletion, and one moves no token at all.
std::vector<std::string> small_patches() {
  return {edited("    let_go(buffer);", "    if (count != 5)\n      let_go(buffer);"),
          edited("  relation_close(table, AccessShareLock);\n", ""),
          edited("take_note(1)", "take_note(2)")};
}

class BuildsOfAPatch : public OwnExtension, public testing::WithParamInterface<std::size_t> {
 protected:
  [[nodiscard]] std::string verdict_on(const std::string& pg,
                                       const std::string& baseline = "") const {
    return refusal_of([&] { EXPECT_FALSE(located(pg, baseline).points.empty()); });
  }

  const std::string after = small_patches().at(GetParam());
  const bool moves_code = GetParam() < 2;
};

TEST_P(BuildsOfAPatch, AreRefusedIfTheInstallIsOlderThanTheSource) {
  save(tally_source);
  install("base");
  install("stale", {"-g", "-O0", "-Wl,--build-id=md5"});
  save(after);
  write_diff(tally_source, after);
  EXPECT_THAT(verdict_on("stale", "base"), HasSubstr("the install is older than its source"));
  EXPECT_THAT(verdict_on("stale"), HasSubstr("make install"));
}

TEST_P(BuildsOfAPatch, AreRefusedIfTheInstallNeverHadIt) {
  save(tally_source);
  install("base");
  write_diff(tally_source, after);
  EXPECT_THAT(verdict_on("base"), HasSubstr("never had the patch"));
  write_diff(tally_source, after, source_file, 0);
  EXPECT_THAT(verdict_on("base"), HasSubstr("never had the patch"));
}

TEST_P(BuildsOfAPatch, AreRefusedIfSwappedOrTheSame) {
  patch_and_install(after);
  EXPECT_EQ(verdict_on("patched", "base"), "accepted");
  EXPECT_THAT(verdict_on("base", "patched"), HasSubstr("are swapped"));
  EXPECT_THAT(verdict_on("patched", "patched"), HasSubstr("are the same build"));
  install("again", {"-g", "-O0", "-Wl,--build-id=md5"});
  EXPECT_THAT(verdict_on("patched", "again"), HasSubstr("has the patch too"));
}

TEST_P(BuildsOfAPatch, AreAcceptedIfTheTreeWasTouchedOrHasMovedOn) {
  patch_and_install(after, {"-g", "-O2"});
  touch_source();
  EXPECT_EQ(verdict_on("patched", "base"), "accepted");
  for (const std::string& later :
       {tally_source, edited("volatile int", "/* one */\n/* two */\nvolatile int", after)}) {
    save(later);
    EXPECT_EQ(verdict_on("patched", "base"), "accepted");
    EXPECT_EQ(verdict_on("patched") == "accepted", moves_code);
  }
}

TEST_P(BuildsOfAPatch, AreRefusedIfTheyHaveItsLastVersion) {
  patch_and_install(after);
  EXPECT_EQ(verdict_on("patched"), "accepted");
  touch_source();
  EXPECT_THAT(located().unwatched, testing::IsEmpty());
  const std::string next_version = edited("int count = 0", "int count = 1", after);
  save(next_version);
  write_diff(tally_source, next_version);
  EXPECT_THAT(verdict_on("patched", "base"), HasSubstr("the install is older than its source"));
}

INSTANTIATE_TEST_SUITE_P(Small, BuildsOfAPatch, testing::Range<std::size_t>(0, 3));

using BuildsWithALibrary = OwnExtension;

TEST_F(BuildsWithALibrary, AreRefusedIfALineWasAddedAtAHunksEndSince) {
  const std::string first = edited("  int count = 0;\n", "  int count = 0;\n  notes = 1;\n");
  const std::string second = edited("  notes = 1;\n", "  notes = 1;\n  notes = 2;\n", first);
  patch_and_install(first);
  save(second);
  write_diff(tally_source, second, source_file, 0);
  EXPECT_THAT(refusal_of([&] { (void)located(); }), HasSubstr("older than its source"));
}

TEST_F(BuildsWithALibrary, AreToldByAStringThatThePatchChanges) {
  patch_and_install(edited("counted the blocks", "counted all blocks"));
  std::filesystem::remove(streamcheck.folder / source_file);
  EXPECT_FALSE(located().points.empty());
  EXPECT_THAT(refusal_of([&] { (void)located("base"); }), HasSubstr("never had the patch"));
}

TEST_F(BuildsWithALibrary, HaveAnIdThatACampaignDoesNotOutlive) {
  patch_and_install(small_patches().at(2));
  const Words fuzz{"fuzz", "tally.sql", "--pg", "./patched", "--cases", "1", "--json"};
  const Ran first = streamcheck.run(fuzz + Words{"--seed", "1", "--baseline", "./base"});
  const nlohmann::json builds = first.json()["builds"];
  EXPECT_NE(builds["server"]["build_id"].get<std::string>().substr(0, 12),
            builds["baseline"]["build_id"].get<std::string>().substr(0, 12));
  save(tally_source);
  install("patched");
  for (const char* seed : {"1", "2"}) {
    EXPECT_TRUE(refused(streamcheck.run(fuzz + Words{"--seed", seed, "--baseline", "./base"}),
                        "has been rebuilt"));
  }
  EXPECT_FALSE(exists(streamcheck.folder / "streamcheck-out/summary.txt"));
}

}  // namespace
}  // namespace streamcheck
