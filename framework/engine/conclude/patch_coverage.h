// What a summary's tallies say about its patch.
#pragma once

#include "framework/model/summaries/summary.h"

namespace streamcheck {

enum class LineState { context, no_code, unplaced, never_ran, ran, ran_after_fault };

struct FileCoverage {
  const PatchedFile* file;
  std::vector<LineState> states;  // one for each of its lines
  Number changed = 0;             // lines with code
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
std::vector<Gap> patch_gaps(const Summary& summary);

// By target. A point is worth the more, the fewer targets run it. The greatest share is 1.
std::map<std::string, double> shares_of_patch(const Summary& summary);
// The same for some of its points.
std::map<std::string, double> shares_of(const CodePoints& points, const Summary& summary);

// Those with a fair share of the patch, the greatest of one of its files, or a point of their own.
// A large patch is brushed by every target, as when it changes how the catalogs are read.
std::set<std::string> targets_worth_the_time(const Summary& summary);

// As in "3, 7-9".
std::string line_list(const std::vector<int>& numbers);

}  // namespace streamcheck
