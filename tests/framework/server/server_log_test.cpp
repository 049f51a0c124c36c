#include "framework/server/server_log.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"

namespace streamcheck {
namespace {

const std::string segfault =
    "12:00 [7] LOG:  client backend (PID 9) was terminated by signal 11: Segmentation fault\n"
    "12:00 [7] DETAIL:  Failed process was running: TABLE t\n"
    "12:00 [7] LOG:  terminating any other active server processes\n";

std::string title_of(const std::string& log) {
  return crash_in_log(log, std::nullopt).title;
}

TEST(ServerLog, TitlesACrashByItsCauseAndWithoutNumbers) {
  EXPECT_EQ(title_of(segfault), "segmentation-fault");
  EXPECT_EQ(
      title_of("TRAP: failed Assert(\"pins > 0\"), File: \"a.c\", Line: 3, PID: 9\n" + segfault),
      "assert-pins");
  EXPECT_EQ(title_of("12:00 [9] PANIC:  bad block 5 in \"t\"\n" + segfault), "panic-bad-block-in");
  EXPECT_EQ(title_of("SUMMARY: AddressSanitizer: heap-use-after-free a.c:3\n" + segfault),
            "heap-use-after-free");
  EXPECT_EQ(crashed_statement(segfault), "TABLE t");
}

TEST(ServerLog, BlamesAFullDiskOnTheMachine) {
  EXPECT_THAT(
      refusal_of([] {
        refuse_if_machine_failed("PANIC:  could not write: No space left on device\n" + segfault);
      }),
      testing::HasSubstr("ran out of disk space"));
}

TEST(ServerLog, PairsEachLeakWithItsOwnStatement) {
  EXPECT_THAT(leak_warnings("[9] WARNING:  other\n[9] STATEMENT:  first\n"
                            "[9] WARNING:  resource was not closed: x\n[9] STATEMENT:  second\n[9] "
                            "STATEMENT:  third\n"),
              testing::ElementsAre(testing::Pair("resource was not closed: x", "second")));
}

}  // namespace
}  // namespace streamcheck
