// No crash, assertion failure, leak warning or hang, in any run of the build under test.
//
// Excused: those of a baseline.

#include "framework/evidence/runs.h"
#include "framework/model/verdicts/property.h"
#include "properties/evidence/fired_faults.h"

namespace streamcheck::properties::no_crash {
namespace {

Verdict judge_health(const Run& run) {
  Verdict verdict = held();
  // The details have line numbers and addresses, which a patch moves.
  if (run.crash_or_hang) {
    verdict += violated({run.crash_or_hang->title,
                         run.crash_or_hang->detail,
                         "",
                         run.steps.size(),
                         {},
                         std::to_string(run.steps.size())});
  }
  std::map<std::string, int> leaks;
  for (const std::string& warning : run.warnings) {
    if (!is_leak_warning(warning)) continue;
    const std::string title = title_of_leak(warning);
    verdict += violated({.detail = title,
                         .message = "the server warns: " + warning,
                         .wrong_value = std::to_string(++leaks[title])});
  }
  return verdict;
}

Verdict judge(const Execution& execution) {
  Verdict verdict;
  for (const Outcome* outcome : own_outcomes(execution)) {
    Verdict of_side;
    for (const Run* run : runs_of(*outcome)) of_side += judge_health(*run);
    for (Violation& violation : of_side.violations) {
      if (outcome == &execution.legacy)
        violation.message = "without the stream, " + violation.message;
    }
    verdict += of_side;
  }
  if (execution.sides.legacy_by == LegacyBy::baseline && execution.legacy.clean.crash_or_hang)
    verdict += unchecked("the baseline crashed or hung");
  return verdict;
}

}  // namespace

Property property() {
  return {"no-crash", "no crash, assertion failure, leak warning or hang", judge, nullptr,
          judge_health};
}

}  // namespace streamcheck::properties::no_crash
