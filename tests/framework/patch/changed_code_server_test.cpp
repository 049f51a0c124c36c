#include <nlohmann/json.hpp>

#include "framework/patch/diff.h"
#include "tests/support/own_extension.h"

namespace streamcheck {
namespace {

class ChangedCode : public OwnExtension, public testing::WithParamInterface<Words> {
 protected:
  // Of the one change between the two.
  CodePoints points_of(const std::string& before, const std::string& after) {
    write_diff(before, after);
    return located().points_of_lines;
  }

  // Of a line of tally_source, as if the patch had added a word to it.
  CodePoints points_of(const std::string& part) {
    return points_of(edited(part, "was " + part), tally_source);
  }

  void SetUp() override { patch_and_install(tally_source, GetParam(), ""); }
};

TEST_P(ChangedCode, OfADeletionIsThatAroundIt) {
  const CodePoints points =
      points_of(edited("  read_stream_end(", "  read_stream_reset(stream);\n  read_stream_end("),
                tally_source);
  EXPECT_TRUE(std::ranges::includes(points, points_of("read_stream_end(")));
  EXPECT_FALSE(points_of("read_stream_end(").empty());
}

TEST_P(ChangedCode, OfADeletionAtTheEndOfABlockIsInThatBlock) {
  EXPECT_EQ(points_of(edited("    let_go(buffer);\n", "    let_go(buffer);\n    notes++;\n"),
                      tally_source),
            points_of("let_go(buffer);"));
}

TEST_P(ChangedCode, OfACallsLastLineIsItsStatement) {
  EXPECT_FALSE(points_of(edited("0); /* its last", "8); /* its last"), tally_source).empty());
}

TEST_P(ChangedCode, OfAMacroOrADeclarationIsWhereItIsUsed) {
  EXPECT_EQ(points_of(edited("1000000", "2000000"), tally_source), points_of("if (count++"));
  EXPECT_EQ(points_of(edited("volatile int notes", "int notes"), tally_source),
            points_of("void take_note(int number) {"));
  EXPECT_TRUE(std::ranges::includes(
      points_of(edited("  Buffer buffer;", "  int buffer;"), tally_source), points_of("while (")));
}

TEST_P(ChangedCode, OfATableIsAGapThatMayBeAnywhere) {
  write_diff(edited("2, /* in a table", "3, /* in a table"), tally_source);
  const Patch patch = located();
  EXPECT_TRUE(patch.may_be_anywhere && patch.points.empty());
  EXPECT_THAT(patch.unwatched.at(0).what,
              testing::HasSubstr("line " + std::to_string(line_with("in a table")) + " of"));
}

TEST_P(ChangedCode, OfCommentsAndWhiteSpaceIsNone) {
  write_diff(edited("take_note(1); /* without", "take_note( 1 );\n/* with\n * no"), tally_source);
  EXPECT_FALSE(located().has_code());
}

TEST_P(ChangedCode, OfAnIncludeWithItsOwnIfIsNone) {
  const std::string include = "#include \"fmgr.h\"\n";
  const std::string after =
      edited(include, include + "#if PG_VERSION_NUM > 0\n#include <time.h>\n#endif\n");
  patch_and_install(after, GetParam(), "");
  write_diff(tally_source, after);
  EXPECT_FALSE(located().has_code());
}

INSTANTIATE_TEST_SUITE_P(Built, ChangedCode,
                         testing::Values(Words{"-g", "-O0"}, Words{"-g", "-O2"},
                                         Words{"-g", "-gsplit-dwarf", "-O2"}, Words{"-g1", "-O0"}));

using ChangedFiles = OwnExtension;

TEST_F(ChangedFiles, AreFoundBehindASymbolicLink) {
  save(tally_source, "elsewhere/real.c");
  std::filesystem::create_directories(streamcheck.folder / "contrib/tally");
  create_symlink(streamcheck.folder / "elsewhere/real.c", streamcheck.folder / source_file);
  install("patched");
  write_diff("", tally_source, "elsewhere/real.c");
  EXPECT_FALSE(located().points_of_lines.empty());
}

TEST_F(ChangedFiles, CountAHeadersMacroWhereItIsUsed) {
  save("#define TOO_MANY 7\n", "contrib/tally/limit.h");
  patch_and_install(edited("#define TOO_MANY 1000000", "#include \"limit.h\""), {"-g"}, "");
  write_diff("#define TOO_MANY 8\n", "#define TOO_MANY 7\n", "contrib/tally/limit.h");
  EXPECT_FALSE(located().points_of_lines.empty());
}

TEST_F(ChangedFiles, ThatAreGeneratedFromAreAGap) {
  patch_and_install(tally_source, {"-g"}, "");
  for (const char* file : {"src/backend/parser/gram.y", "src/include/catalog/pg_proc.dat"}) {
    write_diff("one\n", "two\n", file);
    write_diff("", tally_source);
    streamcheck.folder.write("my.patch", streamcheck.run_other({"diff", "-ru", "a", "b"}).out);
    EXPECT_TRUE(located().may_be_anywhere) << file;
    std::filesystem::remove_all(streamcheck.folder / "a");
    std::filesystem::remove_all(streamcheck.folder / "b");
  }
}

// Each of these is marked with whether it runs, and tempts an optimiser to move or merge its code.
const std::string branches = R"c(  if (count == 777) {
    notes = 1; /* never */
    take_note(3); /* never */
  } else {
    notes = 2; /* runs */
    take_note(3); /* runs */
  }
  left = 4; /* runs */
  if (notes == 778)
    left = 5; /* never */
  take_note(left); /* runs */
  if (notes == 779)
    take_note(9); /* never */
  else if (count > 0)
    take_note(9); /* runs */
  for (int round = 0; round < notes - 1000; round++) /* runs */
    take_note(count * 7); /* never */
  if (notes == 780)
    elog(ERROR, "impossible"); /* never */
  left = count + 1; /* runs */
  if (notes != 781 || /* runs */
      RelationGetNumberOfBlocks(table) == 0) /* never */
    take_note(left); /* runs */
)c";

class Optimised : public OwnExtension, public testing::WithParamInterface<Words> {};

TEST_P(Optimised, LinesAreNeitherLostNorCountedAsRunWhenTheyWereNot) {
  const Words flags(GetParam().begin() + 1, GetParam().end());
  if (!find_program(GetParam()[0])) GTEST_SKIP() << GetParam()[0] << " is not installed";
  const std::string source = edited("  read_stream_end(", branches + "  read_stream_end(");
  save(source);
  install("patched", flags, GetParam()[0]);
  write_diff(tally_source, source);
  write_target();
  const Ran ran = run_tally({"--io-method", "sync"});
  ASSERT_EQ(ran.status, 0) << ran;
  const nlohmann::json file = ran.json()["patch"]["files"].at(0);
  const std::set<int> never_ran = file["never_ran"];
  const std::set<int> unplaced = file["unplaced"];
  int number = 0;
  for (const std::string& line : lines_of(source)) {
    ++number;
    if (line.find("elog(ERROR") != std::string::npos) {
      EXPECT_EQ(file["cannot_happen"], nlohmann::json::array({number}));
    } else if (line.ends_with("/* never */")) {
      EXPECT_TRUE(never_ran.contains(number) || unplaced.contains(number))
          << number << line << file;
    } else if (GetParam()[0] != "clang") {  // it gives merged code to no line at all
      EXPECT_FALSE(never_ran.contains(number)) << number << line << file;
    }
  }
  EXPECT_EQ(file["changed"], 20);
  EXPECT_GE(file["ran"], flags.back() == "-O0" ? 14 : 9) << file;
}

INSTANTIATE_TEST_SUITE_P(By, Optimised,
                         testing::Values(Words{"cc", "-g", "-O0"}, Words{"cc", "-g", "-O2"},
                                         Words{"clang", "-gline-tables-only", "-O2"}));

}  // namespace
}  // namespace streamcheck
