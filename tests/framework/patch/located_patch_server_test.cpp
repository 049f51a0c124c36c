// --patch and --mutate, on a library of our own in the stock server.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "framework/patch/diff.h"
#include "framework/system/files.h"
#include "tests/support/own_extension.h"

namespace streamcheck {
namespace {

using testing::HasSubstr;

std::string diff_that_adds(const std::string& source, int first_line = 1) {
  const std::vector<std::string> lines = lines_of(source);
  return fmt::format(
      "--- a/contrib/tally/tally.c\n+++ b/contrib/tally/tally.c\n@@ -{},0 +{},{} @@\n+{}\n",
      first_line - 1, first_line, lines.size(), fmt::join(lines, "\n+"));
}

class Patches : public OwnExtension {
 protected:
  void build(const Words& flags, const std::string& table = "TABLE") {
    patch_and_install(tally_source, flags, "");
    write_target(table);
  }

  static void expect_the_one_line_out_of_reach(const Ran& ran) {
    ASSERT_EQ(ran.status, 0) << ran;
    const nlohmann::json file = ran.json()["patch"]["files"].at(0);
    EXPECT_EQ(file["path"], "contrib/tally/tally.c");
    EXPECT_EQ(file["never_ran"], nlohmann::json::array({line_with("out of reach")}));
    const int table = line_with("weights[] =");
    EXPECT_EQ(file["unplaced"], nlohmann::json({table, table + 1, table + 2, table + 3}));
    EXPECT_EQ(file["ran"], file["changed"].get<int>() - 5);
    EXPECT_THAT(
        ran.json()["gaps"].dump(),
        HasSubstr(fmt::format("line {} of contrib/tally/tally.c, in count_blocks, never ran",
                              line_with("out of reach"))));
  }
};

TEST_F(Patches, ShowWhichLinesRanAndWhichAfterAFault) {
  for (const char* optimisation : {"-O0", "-O2"}) {
    // Were the table shared, another backend could meet a fault before the function begins.
    build({"-g", optimisation}, "TEMPORARY TABLE");
    expect_the_one_line_out_of_reach(run_tally());
    const std::string page = read_file(streamcheck.folder / "streamcheck-out/patch-report.html");
    const auto row = [](const char* state, const char* part) {
      return HasSubstr(fmt::format("<tr class=\"{}\"><td>{}<td>", state, line_with(part)));
    };
    EXPECT_THAT(page, row("ran", "before any read"));
    EXPECT_THAT(page, row("ran-after-fault", "inlined"));
    EXPECT_THAT(page, row("never-ran", "out of reach"));
    EXPECT_THAT(page, HasSubstr("&#60;b&#62;never true"));
  }
}

TEST_F(Patches, MayComeFromStandardInputAndHaveBeenAppliedAtAnOffset) {
  build({"-g", "-O2"});
  streamcheck.folder.write("my.patch", diff_that_adds(tally_source, 8));
  expect_the_one_line_out_of_reach(
      streamcheck
          .start_in_shell("cat my.patch | \"$@\"",
                          {"run", "tally.sql", "--pg", "./patched", "--patch", "-", "--cases", "1",
                           "--seed", "1", "--json"})
          .wait());
}

TEST_F(Patches, NeedNoSourceIfTheirLineNumbersFit) {
  build({"-g", "-O2"});
  std::filesystem::remove(streamcheck.folder / "contrib/tally/tally.c");
  expect_the_one_line_out_of_reach(run_tally());
  streamcheck.folder.write("my.patch", diff_that_adds(tally_source, 4));
  EXPECT_TRUE(refused(run_tally(), "the diff is not what was built"));
}

TEST_F(Patches, AreRefusedIfTheyWereNotBuilt) {
  build({"-g", "-O2"});
  streamcheck.folder.write("my.patch",
                           diff_that_adds("  take_note(2);\n", line_with("without effect")));
  EXPECT_TRUE(refused(run_tally(), "never had the patch"));
}

TEST_F(Patches, AreRefusedWithoutLineTables) {
  if (!chosen_pg().empty()) GTEST_SKIP() << "this server may have line tables";
  build({"-O2"});
  EXPECT_TRUE(refused(run_tally(), "has no line tables"));
}

TEST_F(Patches, TellWhichTargetsReachThem) {
  build({"-g", "-O2"});
  EXPECT_EQ(run_tally({"prewarm"}).json()["patch"]["targets"],
            nlohmann::json::array({"tally.sql"}));
  const Ran ran = run_with({"prewarm", "seq-scan", "--patch", "my.patch", "--time", "1s"});
  EXPECT_EQ(ran.json()["verdict"], "untested") << ran;
  EXPECT_THAT(ran.json()["gaps"].dump(), HasSubstr("no target reaches the patch"));
}

TEST_F(Patches, HaveTheirUnnoticedBreakagesListed) {
  build({"-g", "-O0"});
  const std::string built = read_file(streamcheck.folder / "patched/lib/tally.so");
  const Ran ran = run_tally({"--mutate"});
  ASSERT_EQ(ran.status, 0) << ran;
  const nlohmann::json mutants = ran.json()["patch"]["mutants"];
  std::set<std::pair<int, std::string>> unnoticed;
  for (const nlohmann::json& each : mutants["unnoticed"])
    unnoticed.emplace(each["line"], each["change"]);
  const auto has = [](const char* part, const char* change) {
    return testing::Contains(testing::Pair(line_with(part), change));
  };
  EXPECT_THAT(unnoticed, has("without effect", "call skipped"));
  EXPECT_THAT(unnoticed, has("never true", "branch inverted"));
  // Its branch always goes one way, so forcing that way diverts nothing.
  const auto is_idle = [](const nlohmann::json& each) {
    return each["line"] == line_with("never true") && each["diverts_a_case"] == false;
  };
  EXPECT_EQ(std::count_if(mutants["unnoticed"].begin(), mutants["unnoticed"].end(), is_idle), 1)
      << mutants;
  // A leak and a crash.
  EXPECT_THAT(unnoticed, testing::Not(has("inlined", "call skipped")));
  EXPECT_THAT(unnoticed, testing::Not(has("while", "branch always taken")));
  EXPECT_GE(mutants["noticed"], 3) << mutants;
  EXPECT_EQ(mutants["never_ran"], 1);
  EXPECT_EQ(mutants["not_tried"], 0);
  EXPECT_GT(mutants["set_aside"], 0);
  EXPECT_EQ(ran.json()["findings"].size(), 0);
  EXPECT_EQ(read_file(streamcheck.folder / "patched/lib/tally.so"), built);
}

}  // namespace
}  // namespace streamcheck
