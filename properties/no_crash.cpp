// No crash, assertion failure, leak warning or hang, in any run of the build under test.

#include "properties/fired_faults.h"

#include "framework/model/property.h"

namespace streamcheck::properties {
namespace {

void judge(const Trial& trial, Verdict& verdict) {
  for (const Outcome* outcome : own_outcomes(trial)) {
    const std::string side = outcome == &trial.legacy ? "on the legacy side, " : "";
    for (const Run* run : runs_of(*outcome)) {
      if (run->loss)
        verdict.violations.push_back(
            {run->loss->title, side + run->loss->detail, "", run->steps.size()});
      for (const std::string& warning : run->warnings) {
        if (!is_leak_warning(warning)) continue;
        verdict.violations.push_back({stable_title(warning.substr(0, warning.find(':'))),
                                      side + "the server warns: " + warning});
      }
    }
  }
  if (trial.sides.legacy_by == LegacyBy::baseline && trial.legacy.clean.loss)
    verdict.excused.insert("the baseline crashed or hung");
}

}  // namespace

Property no_crash() {
  return {"no-crash", "no crash, assertion failure, leak warning or hang", judge};
}

}  // namespace streamcheck::properties
