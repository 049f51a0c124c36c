#include "framework/sql/typed_markers.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"

namespace streamcheck {
namespace {

std::string read_as(const std::string& line) {
  std::string plain;
  const std::string refusal =
      refusal_of([&] { plain = sql::with_plain_markers("SELECT;\n" + line, "my.sql").substr(8); });
  return refusal == "accepted" ? plain : refusal;
}

TEST(TypedMarkers, LeaveAPlainMarkerAndOtherCommentsAlone) {
  for (const char* line :
       {"-- streamcheck: expect\r\n", "--STREAMCHECK : operation  read-only",
        "-- streamcheck: parameter w a b c", "-- streamcheck: parameter n -3 -1",
        "-- streamcheck: parameter n 1, 2,3", "-- streamcheck: parameter n 1,000 .. 5,000",
        "-- streamcheck: relations \"a -- b\", \"x\u00A0y\"", "-- expect",
        "-- streamcheck setup --pg 18.6 comes first", "-- streamcheck run my.sql",
        "-- streamcheck exec -- psql", "-- streamcheck expects this to be quick",
        "/* the stream check: none */", "/*\n-- streamcheck: expect\nSELECT false;\n*/",
        "SELECT '/* streamcheck: expect */'"}) {
    EXPECT_EQ(read_as(line), line);
  }
}

TEST(TypedMarkers, AreReadWhateverTheirSpacesDashesAndCase) {
  for (const char* line :
       {"--\u00A0streamcheck:\u00A0operation read-only",
        "-- streamcheck\uFF1A operation read\u2011only",
        "-- stream\u200Bcheck: operation read\u2013only", "-- Streamcheck: Operation read-only"}) {
    EXPECT_EQ(read_as(line), "-- streamcheck: operation read-only");
  }
}

TEST(TypedMarkers, LoseARemark) {
  for (const std::string remark :
       {"  -- the filler, of t", "--x", " /* filler */", " # filler", ";", "; -- filler\r"}) {
    EXPECT_EQ(read_as("-- streamcheck: parameter fill red, green" + remark),
              "-- streamcheck: parameter fill red, green");
    EXPECT_EQ(read_as("-- streamcheck: expect" + remark), "-- streamcheck: expect");
  }
  EXPECT_THAT(read_as("-- streamcheck: parameter fill red, green (the filler)"),
              testing::HasSubstr("my.sql:2: some of these values"));
}

TEST(TypedMarkers, AreRefusedWithTheirLineIfMisspeltOrMisplaced) {
  for (const char* line :
       {"-- streamcheck expect", "-- steamcheck: expect", "--streamchek: event grow races",
        "--- stream-check: observe", "-- stream check: expect -- the count",
        "-- straemcheck: parameter n 1..2", "-- streamcheck relations t", "-- streamcheck - expect",
        "-- streamcheck; expct", "-- -- streamcheck: expect", "-- Checks. streamcheck: expect",
        "/* streamcheck: expect */", "/** steamcheck expect **/\nSELECT;"}) {
    EXPECT_THAT(read_as(line), testing::HasSubstr("my.sql:2: this looks like a marker")) << line;
  }
  EXPECT_THAT(read_as("/* Checks\n * streamcheck: expect\n */\nSELECT;"),
              testing::HasSubstr("my.sql:3: this looks like"));
  EXPECT_THAT(read_as("-- note\r-- streamcheck: expect\rSELECT;\n"),
              testing::HasSubstr("carriage return alone"));
}

TEST(TypedMarkers, ShowHowToWriteARange) {
  for (const std::string range :
       {"1-3000", "1 - 3000", "1\u20133000", "1 to 3000", "1\u20263000", "1:3000"})
    EXPECT_THAT(read_as("-- streamcheck: parameter rows " + range),
                testing::HasSubstr("Write 1..3000."))
        << range;
}

}  // namespace
}  // namespace streamcheck
