#include "framework/formats/case_file.h"

#include <gmock/gmock.h>

#include "framework/commands/catalog.h"
#include "framework/engine/generate/generator.h"
#include "framework/schema/schedule.h"
#include "framework/system/files.h"
#include "framework/system/unicode.h"
#include "targets/all.h"
#include "tests/support/generated.h"
#include "tests/support/locations.h"
#include "tests/support/mangle.h"
#include "tests/support/refusal.h"

namespace streamcheck {
namespace {

using testing::HasSubstr;

SavedCase parse(const std::string& text) {
  Catalog catalog;
  return parse_case(text, "case.toml", catalog.lookup());
}

std::string sample() {
  return read_file(source_path("tests/samples/case-format-1.toml"));
}

std::string refusal_with(const std::string& from, const std::string& to) {
  std::string text = sample();
  return refusal_of([&] { parse(text.replace(text.find(from), from.size(), to)); });
}

TEST(CaseFile, OfFormat1OpensWhole) {
  const SavedCase saved = parse(sample());
  const Case& tested = saved.tested;
  EXPECT_EQ(tested.target, "seq-scan");
  EXPECT_EQ(tested.io_method, "worker");
  EXPECT_EQ(tested.mutant, "eio-ends-stream");
  EXPECT_EQ(tested.seed, 7);
  EXPECT_TRUE(tested.eager);
  EXPECT_EQ(tested.cached.at(0).values.number("stride"), 3);
  EXPECT_EQ(tested.steps.at(1).kind, "rewind");
  EXPECT_EQ(tested.faults.at(0).values.number("block"), 5);
  EXPECT_EQ(tested.events.at(0).values.number("blocks"), 4);
  EXPECT_EQ(tested.settings.number("shared_buffers"), 128);
  EXPECT_EQ(tested.fixture.word("persistence"), "unlogged");
  EXPECT_EQ(saved.failure->message, "déjà lu");
  EXPECT_EQ(saved.known->fixed_in.at(0), (Release{18, 5}));
}

TEST(CaseFile, OfFormat2OpensWhole) {
  const Case tested = parse(read_file(source_path("tests/samples/case-format-2.toml"))).tested;
  ASSERT_EQ(tested.actors.size(), 2);
  EXPECT_EQ(tested.actors[0].values.number("count"), 8);
  EXPECT_TRUE(tested.actors[0].values.flag("streamed"));
  EXPECT_EQ(
      describe_schedule(tested, {"t"}),
      "before step 1 of the main session, the reader runs until its own read is done; while "
      "the reader's read of block 5 of t is held, the main session runs, and then the reader is "
      "terminated; when the main session is handed block 9 of t, the grow session runs");
}

TEST(CaseFile, OfFormat3OpensWhole) {
  const std::string text = read_file(source_path("tests/samples/case-format-3.toml"));
  const SavedCase saved = parse(text);
  EXPECT_EQ(saved.needs.value().server.text(), "20devel in /opt/pg/patched, build 0123456789ab");
  EXPECT_EQ(saved.needs->baseline.value().path, "/opt/pg/master");
  EXPECT_TRUE(saved.needs->assertions);
  // The target has gained parameters since, which are written out.
  const std::string written = format_case(saved, target_named("prewarm"));
  for (const std::string& line : lines_of(text))
    EXPECT_THAT(written, HasSubstr(line.substr(0, line.rfind(" }"))));
}

TEST(CaseFile, OfFormat4OpensWhole) {
  const std::string text = read_file(source_path("tests/samples/case-format-4.toml"));
  const std::string written = format_case(parse(text), target_named("seq-scan"));
  for (const std::string& line : lines_of(text))
    EXPECT_THAT(written, HasSubstr(line.substr(0, line.rfind(" }"))));
}

TEST(CaseFile, StaysInFormat1WithoutActors) {
  SavedCase saved = parse(read_file(source_path("tests/samples/case-format-2.toml")));
  EXPECT_THAT(format_case(saved, target_named("seq-scan")), HasSubstr("format = 2"));
  saved.tested.actors = saved.tested.schedule = {};
  EXPECT_THAT(format_case(saved, target_named("seq-scan")), HasSubstr("format = 1"));
}

TEST(CaseFile, SurvivesWritingAndReading) {
  for (const Target& target : all_targets()) {
    const Generator generator(target, 1, io_methods);
    for (Number index = 0; index < 6; ++index) {
      for (const Case& tested : generator.batch(index, {})) {
        const std::string text = format_case({tested}, target);
        ASSERT_TRUE(parse(text).tested == tested) << text;
      }
    }
  }
}

TEST(CaseFile, SurvivesWritingAndReadingWithAnyFinding) {
  for_all(200, [] {
    SavedCase saved{any_case()};
    const std::string message =
        any_text_of({"\"", "'", "\\", "\n", "\r", "\t", " ", "#", "é", "\x7f", "\x01", "[x]", "a"});
    saved.failure = {"property", "subject/property/detail", message};
    const std::string text = format_case(saved, target_named(saved.tested.target));
    const SavedCase loaded = parse(text);
    require(loaded.tested == saved.tested && loaded.failure->message == message, text);
  });
}

TEST(CaseFile, WithAnySqlSurvivesWritingAndReading) {
  const std::string sql =
      read_file(source_path("examples/join.sql")) + "-- ''' \"\"\" \\ \t \r é \x7f \x01'";
  Catalog catalog;
  const Target& target = catalog.target_of({.target = "join.sql", .sql = sql});
  const Case tested = Generator(target, 1, io_methods).batch(0, {}).front();
  EXPECT_TRUE(parse(format_case({tested}, target)).tested == tested);
}

TEST(CaseFile, OpensWhateverBytesItsMessageHad) {
  SavedCase saved = parse(sample());
  saved.failure->message = abridged("ééé ééé", 6) + " caf\xC3";
  EXPECT_EQ(parse(format_case(saved, Catalog().target_of(saved.tested))).failure->message,
            "é... caf\uFFFD");
}

TEST(CaseFile, IsTheSameAsWindowsSavesIt) {
  EXPECT_TRUE(parse(as_saved_on_windows(sample())).tested == parse(sample()).tested);
}

TEST(CaseFile, NamesThePlaceOfAMistake) {
  EXPECT_THAT(refusal_with("io_method", "io_metod"),
              HasSubstr("case.toml:5: unknown key `io_metod`"));
  EXPECT_THAT(refusal_with("message =", "eager = true\nmessage ="),
              HasSubstr("above the first [table]"));
  EXPECT_THAT(refusal_with("format = 1", "format = 5"), HasSubstr("case.toml:2: this is format 5"));
  EXPECT_THAT(refusal_with("blocks = 40", "blocks = 4000000"), HasSubstr("from 0 to 1100"));
  EXPECT_THAT(refusal_with("\"rewind\"", "\"rewind; DROP\""), HasSubstr("steps include no"));
  EXPECT_THAT(refusal_with("\"unlogged\"", "\"x'y\""), HasSubstr("`persistence` has a value"));
  EXPECT_THAT(refusal_with("\"seq-scan\"", "\"../seq\""), HasSubstr("there is no target"));
}

TEST(CaseFile, IsRefusedIfCutShortBeforeItsFixture) {
  const std::string text = sample();
  for (std::size_t length = 0; length < text.find("[fixture]"); ++length) {
    ASSERT_THAT(refusal_of([&] { parse(text.substr(0, length)); }), HasSubstr("case.toml:"))
        << length;
  }
}

TEST(CaseFile, AsSavedIsRefusedOrWholeWhereverItIsCut) {
  const SavedCase saved = parse(sample());
  const std::string text = format_case(saved, Catalog().target_of(saved.tested));
  for (std::size_t length = 0; length < text.size(); ++length) {
    const std::string refusal = refusal_of(
        [&] { EXPECT_TRUE(parse(text.substr(0, length)).tested == saved.tested) << length; });
    ASSERT_THAT(refusal, testing::AnyOf("accepted", HasSubstr("case.toml:"))) << length;
  }
}

TEST(CaseFile, HoweverMangledIsReadOrRefused) {
  int refused = 0;
  for (unsigned seed = 0; seed < 5000; ++seed)
    refused += refusal_of([&] { parse(mangled(sample(), seed)); }) != "accepted" ? 1 : 0;
  EXPECT_GT(refused, 2500);
  EXPECT_LT(refused, 5000);
}

TEST(CaseFile, IsRefusedPastTheLimitOnDottedKeysHoweverTheyAreWritten) {
  const auto repeated = [](const std::string& part, int times) {
    std::string text;
    while (times-- > 0) text += part;
    return text;
  };
  for (const std::string& text :
       {repeated("a.", 54'000) + "a = 1", repeated("\",\\\"#\".", 54'000) + "a = 1",
        "x = " + repeated("'", 3) + "a" + repeated("'", 4) + "\n" + repeated("',' . ", 54'000) +
            "a = 1",
        repeated(repeated("a.", 900) + "a = {", 200) + repeated("}", 200)}) {
    EXPECT_THAT(refusal_of([&] { parse(text); }), HasSubstr("more than 1000 dots"));
  }
  EXPECT_TRUE(parse("# " + repeated(".", 5000) + "\n" + sample()).tested == parse(sample()).tested);
}

}  // namespace
}  // namespace streamcheck
