// What a command found, for the reports.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "framework/model/errors.h"
#include "framework/model/outcomes/outcome.h"
#include "framework/model/summaries/profile.h"
#include "framework/model/verdicts/finding.h"

namespace streamcheck {

using Counts = std::map<std::string, Number>;

// One property's verdicts, on cases and on their further plans of faults.
struct VerdictCounts {
  Number held = 0;
  Number violated = 0;
  Number not_applicable = 0;
  Counts reasons;    // for not_applicable
  Counts unchecked;  // reasons for which only a part of it held or was violated
};

// The runs of the build under test in which a changed line ran.
struct PatchRuns {
  Number runs = 0;
  Number faulted_runs = 0;
  Number meetings = 0;  // runs in which a backend met another's read
  std::set<std::string> io_methods;
  std::set<std::string> faults;

  PatchRuns& operator+=(const PatchRuns& more);
};

struct TargetTally {
  std::string name;
  bool is_named = false;      // by the user
  bool is_recorded = false;   // from a test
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
  Counts noise;  // by observation: runs in which a part of it moved in a control
  Profile profile;
  std::set<std::string> signatures;

  Number runs = 0;          // of the streamified side, the corpus's too
  Number faulted_runs = 0;  // of the streamified side, in which a fault changed a read
  Number streamed = 0;      // cases in which a stream read for the path
  bool baseline_streams = false;
  std::map<std::string, VerdictCounts> judged;  // by property
  std::set<std::string> due_properties;         // each must get to judge
  std::set<std::string> due_events;             // each must happen
  std::set<std::string>
      due_faults;  // whose sites it has called, reads aside; each must fire in some target
  std::set<std::string> due_states;  // each must come up
  Problem broken;                    // why it had to be given up, if it was
  PhaseSeconds phases;

  Number scheduled_runs = 0;
  Counts actors;               // by kind: how often one got the turn
  Counts meetings;             // by I/O method: cases in which a backend met another's read
  std::string why_no_meeting;  // if the path itself may prevent one

  PointsRun points_run;  // of the patch
  PatchRuns patch_runs;

  TargetTally& operator+=(const TargetTally& more);
};

// How far a campaign had come at one time.
struct Sample {
  double seconds = 0;
  Number cases = 0;
  Number states = 0;  // distinct combinations of target, I/O method and stream state
};
using History = std::vector<Sample>;

// Something that should have been tried, and was not.
struct Gap {
  std::string target;
  std::string what;
  std::string cause;  // the same for all gaps that one remedy closes
  std::string remedy;
  std::string key;  // for --waive. Without one, it follows from `target` and `what`
  bool needs_more_cases = false;

  bool operator==(const Gap&) const = default;
};

// Decides what a command should have tried.
enum class CaseOrigin { generated, saved, users_command };

struct Waiver {
  std::string signature;
  std::string reason;
};

// What became of the user's own tests.
struct TestsUsed {
  std::vector<std::string> scripts;
  Number statements = 0;
  Number relevant = 0;  // those that ran a changed line or, without a patch, opened a stream
  Counts left_out;      // of those, by reason
  std::vector<std::string> targets;
  std::map<std::string, std::vector<std::string>> without_baseline;  // of those, by reason
  std::string exec_command;  // for tests near the patch that are no psql scripts
};

struct Summary {
  BuildName server;
  BuildName baseline;  // without one, its version is empty
  std::vector<std::string>
      install_arguments;  // --pg, --baseline and --set, for a report's commands
  Settings settings;      // of --set
  Number seed = 0;
  double seconds = 0;
  std::vector<std::string> io_methods;
  std::vector<TargetTally> targets;
  std::vector<Finding> findings;  // one for each signature; reports show them grouped
  std::vector<std::string> no_longer_reproduced;  // the files of known bugs
  Number corpus_cases = 0;
  std::vector<std::string> uncovered_streams;
  std::vector<std::string> notes;
  std::vector<History> histories;     // of a campaign, one for each logbook
  std::optional<int> command_status;  // under `exec`
  bool strict = false;
  std::vector<Waiver> waivers;
  bool is_verbose = false;
  std::string program = "streamcheck";  // as the user called it
  bool interrupted = false;
  CaseOrigin origin = CaseOrigin::generated;
  std::set<std::string> faults_left_out_under_io_uring;  // for the kernel's sake
  std::vector<Gap> other_gaps;                           // than those that follow from the tallies
  std::vector<Problem> problems;  // that kept it from testing or writing something
  std::shared_ptr<const Patch> patch;
  std::optional<TestsUsed> tests;
  std::optional<double> first_reached_seconds;  // from the servers' start to a changed line's run
  std::optional<std::vector<BreakageResult>> breakages;  // under --mutate, one for each of its own

  [[nodiscard]] Number cases() const {
    Number total = 0;
    for (const TargetTally& target : targets) total += target.cases;
    return total;
  }

  [[nodiscard]] bool has_baseline() const { return !baseline.version.empty(); }
};

// Adds it if it is missing.
TargetTally& tally_of(Summary& summary, const std::string& target);

Number concurrent_cases(const TargetTally& target);

}  // namespace streamcheck
