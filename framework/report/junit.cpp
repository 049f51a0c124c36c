#include "framework/report/junit.h"

#include <fmt/core.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/gaps.h"
#include "framework/report/markup.h"
#include "framework/report/wording.h"

namespace streamcheck {

std::string junit_report(const Summary& summary) {
  std::string cases;
  int tests = 0;
  int failures = 0;
  int errors = 0;
  int skipped = 0;
  const auto error = [&](const char* type, const Problem& problem) {
    ++errors;
    return fmt::format(R"(<error type="{}" message="{}">{}</error>)", type, escaped(problem.cause),
                       escaped(problem.remedy));
  };
  const auto skip = [&](const std::string& reason) {
    ++skipped;
    return fmt::format(R"(<skipped message="{}"/>)", escaped(reason));
  };
  const auto add = [&](const std::string& target, const std::string& name, double seconds,
                       const std::string& content) {
    ++tests;
    cases += fmt::format(
        "    <testcase classname=\"streamcheck.{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
        escaped(target), escaped(name), seconds, content);
  };

  for (const TargetTally& target : summary.targets) {
    const std::string verdict = verdict_of(summary, target);
    add(target.name, target.name, target.seconds,
        !target.broken.cause.empty() ? error("given-up", target.broken)
        : target.cases == 0 && target.signatures.empty()
            ? skip(verdict)
            : fmt::format("<system-out>{} cases: {}</system-out>", target.cases, escaped(verdict)));
  }
  for (const Finding& finding : bugs_of(summary)) {
    const bool fails = fails_the_run(summary, finding);
    failures += fails ? 1 : 0;
    add(finding.target, finding.failure.signature, 0,
        fails ? fmt::format(R"(<failure type="{}" message="{}">{}</failure>)",
                            escaped(finding.failure.property), escaped(finding.failure.message),
                            escaped(finding_text(summary, finding)))
              : skip(standing_of(summary, finding)));
  }
  for (const Gap& gap : gaps_of(summary)) add(gap.target, "gap: " + gap.what, 0, skip(gap.remedy));
  if (conclusion_of(summary) == Conclusion::untested)
    add("run", "untested", 0, error("untested", why_untested(summary).value()));
  if (const int status = summary.command_status.value_or(0); status != 0) {
    ++failures;
    add(summary.targets.at(0).name, "command", 0,
        fmt::format(R"(<failure type="command" message="the command exited with status {}"/>)",
                    status));
  }
  std::string builds =
      fmt::format(R"(<property name="server" value="{}"/>)", escaped(summary.server.text()));
  if (summary.has_baseline())
    builds +=
        fmt::format(R"(<property name="baseline" value="{}"/>)", escaped(summary.baseline.text()));
  // Jenkins's schema allows `skipped` on a suite alone.
  const std::string counts = fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                                         tests, failures, errors, summary.seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite "
      "name=\"streamcheck on PostgreSQL {1}\" {0} skipped=\"{5}\">\n    <properties><property "
      "name=\"verdict\" "
      "value=\"{3}\"/>{4}</properties>\n{2}  </testsuite>\n</testsuites>\n",
      counts, escaped(summary.server.version), cases, name_of(conclusion_of(summary)), builds,
      skipped);
}

}  // namespace streamcheck
