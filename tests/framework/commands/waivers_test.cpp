#include "framework/commands/waivers.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"

namespace streamcheck {
namespace {

std::string waivers_in_file(const std::string& text) {
  const TemporaryFolder folder;
  std::string all;
  for (const Waiver& waiver : chosen_waivers({folder.write("waivers.txt", text)}))
    all += waiver.signature + "=" + waiver.reason + ";";
  return all;
}

TEST(Waivers, ReadAlikeHoweverTheFileWasSaved) {
  for (const char* text :
       {"a/b/c why not\nd/e/f later\n",
        "\xEF\xBB\xBF"
        "a/b/c\twhy not\r\n\r\nd/e/f later",
        "# ours\n  a/b/c: why not\nd/e/f # later \n", "a/b/c\xC2\xA0why not\rd/e/f - later\r"})
    EXPECT_EQ(waivers_in_file(text), "a/b/c=why not;d/e/f=later;") << text;
}

TEST(Waivers, AreRefusedWithTheLine) {
  EXPECT_THAT(refusal_of([] { waivers_in_file("\na/b/c\n"); }),
              testing::HasSubstr(":2: the waiver has no reason"));
  EXPECT_THAT(refusal_of([] { waivers_in_file("why a/b/c\n"); }),
              testing::HasSubstr(":1: the line does not"));
  EXPECT_THAT(refusal_of([] {
                waivers_in_file(
                    std::string("\xFF\xFE"
                                "a\0",
                                4));
              }),
              testing::HasSubstr("UTF-16"));
  for (const char* word : {"missing.txt", "./no/file", "seq-scan"})
    EXPECT_THAT(refusal_of([&] { chosen_waivers({word}); }),
                testing::HasSubstr("neither a signature nor a file"));
}

}  // namespace
}  // namespace streamcheck
