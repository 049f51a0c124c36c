// No crash, assertion failure, leak warning or hang, in any run of the build under test.

#include "framework/model/property.h"
#include "properties/fired_faults.h"

namespace streamcheck::properties {
namespace {

void judge_health(const Run& run, Verdict& verdict) {
  if (run.loss)
    verdict.violations.push_back({run.loss->title, run.loss->detail, "", run.steps.size()});
  for (const std::string& warning : run.warnings) {
    if (!is_leak_warning(warning)) continue;
    verdict.violations.push_back(
        {stable_title(warning.substr(0, warning.find(':'))), "the server warns: " + warning});
  }
}

void judge(const Trial& trial, Verdict& verdict) {
  for (const Outcome* outcome : own_outcomes(trial)) {
    Verdict of_side;
    for (const Run* run : runs_of(*outcome)) judge_health(*run, of_side);
    for (Violation& violation : of_side.violations) {
      if (outcome == &trial.legacy) violation.message = "on the legacy side, " + violation.message;
      verdict.violations.push_back(std::move(violation));
    }
  }
  if (trial.sides.legacy_by == LegacyBy::baseline && trial.legacy.clean.loss)
    verdict.excused.insert("the baseline crashed or hung");
}

}  // namespace

Property no_crash() {
  return {"no-crash", "no crash, assertion failure, leak warning or hang", judge, nullptr,
          judge_health};
}

}  // namespace streamcheck::properties
