#include "framework/report/junit.h"

#include <gmock/gmock.h>

namespace streamcheck {
namespace {

using testing::HasSubstr;

Summary with_a_finding(const std::string& message) {
  return {.targets = {{.name = "t", .cases = 3, .reached = 3, .streamed = 3}},
          .findings = {{"t", {"p", "t/p/x", message}}}};
}

TEST(Junit, KeepsAnyMessageAsText) {
  EXPECT_THAT(junit_report(with_a_finding("<a b=\"&\">\x01\xff")),
              HasSubstr("message=\"&#60;a b=&#34;&#38;&#34;&#62;\uFFFD\uFFFD\""));
}

TEST(Junit, FailsOnAFailedCommand) {
  Summary summary{.targets = {{.name = "exec", .cases = 3}},
                  .command_status = 0,
                  .origin = CaseOrigin::users_command};
  EXPECT_THAT(junit_report(summary), HasSubstr(R"(tests="1" failures="0")"));
  summary.command_status = 3;
  EXPECT_THAT(junit_report(summary), testing::AllOf(HasSubstr(R"(tests="2" failures="1")"),
                                                    HasSubstr("exited with status 3")));
}

TEST(Junit, HasAnErrorForATargetThatWasGivenUp) {
  Summary summary{
      .targets = {{.name = "t", .cases = 3}, {.name = "u", .broken = {"its set-up fails"}}}};
  // Jenkins's schema allows no other attribute of `testsuites` but a name.
  EXPECT_THAT(
      junit_report(summary),
      testing::ContainsRegex(
          R"(<testsuites tests="[0-9]+" failures="0" errors="1" time="0.000">.*<error type="given-up" message="its set-up fails">)"));
}

TEST(Junit, FailsOnAKnownBugOnlyIfStrict) {
  Summary summary = with_a_finding("m");
  summary.findings[0].known = KnownBug{"cause"};
  EXPECT_THAT(junit_report(summary),
              testing::ContainsRegex(
                  R"(<testsuite .*tests="2" failures="0" errors="0" time=[^ ]* skipped="1")"));
  summary.strict = true;
  EXPECT_THAT(junit_report(summary),
              testing::ContainsRegex(
                  R"(<testsuite .*tests="2" failures="1" errors="0" time=[^ ]* skipped="0")"));
}

}  // namespace
}  // namespace streamcheck
