// One bug may break several properties. Reports and the verdict see it as one finding.
#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/summaries/summary.h"

namespace streamcheck {

// Failures are one bug if they have one known cause, or if the smallest case of each shows the
// other too. Those that fail the run come first. A fixed one that this build has after all is left
// out.
std::vector<Finding> bugs_of(const Summary& summary);

// Failures that came once, and neither in a further try nor as a finding of another case.
std::vector<Finding> unstable_of(const Summary& summary);

// "new", "fixed" or "unchanged" against the baseline, or "" if there is none or it cannot tell.
std::string change_of(const Summary& summary, const Finding& bug);

// A waiver covers its own signature, and others of the finding that are about the same wrong
// result.
std::vector<std::string> unwaived_signatures(const Summary& summary, const Finding& bug);
// Null unless all are covered.
const Waiver* waiver_of(const Summary& summary, const Finding& bug);
// Those of the findings that tell apart causes which this one does not.
std::set<std::string> finer_signatures(const Summary& summary, const std::string& signature);
std::vector<std::string> waivers_of_no_finding(const Summary& summary);

bool fails_the_run(const Summary& summary, const Finding& bug);
bool has_failed(const Summary& summary);

// With what it needs, for its file.
SavedCase saved_case_of(const Summary& summary, const Finding& finding, const Target& target);

}  // namespace streamcheck
