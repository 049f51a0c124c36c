// What a command found, for the reports.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "framework/model/outcomes/outcome.h"
#include "framework/model/verdicts/finding.h"

namespace streamcheck {

using Counts = std::map<std::string, Number>;

struct TargetTally {
  std::string name;
  bool sides_chosen = false;  // otherwise `sides` says nothing
  Sides sides;
  std::string skipped;  // the reason, if it was
  Number cases = 0;
  Number reached = 0;  // cases in which the code path ran
  double seconds = 0;
  std::map<std::string, Counts> faults_fired;   // by I/O method, then kind
  std::map<std::string, Counts> stream_states;  // by I/O method, then state
  Counts events;
  Counts states;
  Counts excused;
  std::set<std::string> signatures;

  TargetTally& operator+=(const TargetTally& more);
};

// How far a campaign had come at one time.
struct Sample {
  double seconds = 0;
  Number cases = 0;
  Number states = 0;  // distinct combinations of target, I/O method and stream state
};
using History = std::vector<Sample>;

struct Summary {
  std::string server;
  std::string baseline;
  std::vector<std::string> install_arguments;  // --pg and --baseline, for the commands in a report
  Number seed = 0;
  double seconds = 0;
  std::vector<std::string> io_methods;
  std::vector<TargetTally> targets;
  std::vector<Finding> findings;
  std::vector<std::string> no_longer_reproduced;  // the files of known bugs
  Number corpus_cases = 0;
  std::vector<std::string> uncovered_streams;
  std::vector<std::string> notes;
  std::vector<History> histories;     // of a campaign, one for each logbook
  std::optional<int> command_status;  // under `exec`
  bool strict = false;
  bool interrupted = false;

  [[nodiscard]] Number cases() const {
    Number total = 0;
    for (const TargetTally& target : targets) total += target.cases;
    return total;
  }

  [[nodiscard]] bool fails(const Finding& finding) const { return strict || !finding.known; }

  [[nodiscard]] bool failed() const {
    return std::ranges::any_of(findings, [&](const Finding& finding) { return fails(finding); });
  }
};

// Adds it if it is missing.
TargetTally& tally_of(Summary& summary, const std::string& target);

// Its own states and those of a stream, under any I/O method.
std::vector<std::string> states_never_reached(const TargetTally& target);

}  // namespace streamcheck
