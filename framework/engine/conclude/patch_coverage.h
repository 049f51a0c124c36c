// What a summary's tallies say about its patch.
#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

enum class LineState { context, no_code, cannot_happen, unplaced, never_ran, ran, ran_after_fault };

struct FileCoverage {
  const PatchedFile* file;
  std::vector<LineState> states;   // one for each of its lines
  Number changed = 0;              // lines with code, but for the next
  std::vector<int> cannot_happen;  // internal errors that were not raised
  Number ran = 0;
  Number ran_after_fault = 0;
  std::vector<int> never_ran;
  std::vector<int> unplaced;
};

struct BreakageCounts {
  Number tried = 0;
  Number noticed = 0;
  std::vector<std::size_t> unnoticed;  // indexes of the patch's breakages
  Number never_ran = 0;                // no case came to the instruction
  Number not_tried = 0;                // one did, but not while it was broken
};

// These need a summary that has a patch.
PointsRun points_run_in(const Summary& summary);
PatchRuns patch_runs_in(const Summary& summary);
std::vector<FileCoverage> patch_coverage(const Summary& summary);
BreakageCounts breakage_counts(const Summary& summary);
bool was_entered(const PatchedFunction& function, const PointsRun& run);

// By target. A point is worth the more, the fewer targets run it. The greatest share is 1.
std::map<std::string, double> shares_of(const CodePoints& points, const Summary& summary);

// Those that ran a changed line, or entered a changed function.
std::vector<std::string> targets_at_the_patch(const Summary& summary);

// Marks as skipped the targets that the user did not name and that ran no changed line, if another
// did.
void leave_out_targets_beside_the_patch(Summary& summary);

// As in "3, 7-9".
std::string line_list(const std::vector<int>& numbers);

}  // namespace streamcheck
