#include "framework/engine/conclude/patch_coverage.h"

#include <fmt/core.h>

namespace streamcheck {
namespace {

LineState state_of(const PatchLine& line, const PointsRun& run) {
  const auto is_in = [&](const CodePoints& points) {
    return std::ranges::any_of(line.points,
                               [&](CodePoint point) { return points.contains(point); });
  };
  return !line.is_changed           ? LineState::context
         : line.is_unplaced         ? LineState::unplaced
         : line.points.empty()      ? LineState::no_code
         : is_in(run.after_a_fault) ? LineState::ran_after_fault
         : is_in(run.at_all)        ? LineState::ran
                                    : LineState::never_ran;
}

}  // namespace

PointsRun points_run_in(const Summary& summary) {
  PointsRun run;
  for (const TargetTally& target : summary.targets) run += target.points_run;
  return run;
}

PatchRuns patch_runs_in(const Summary& summary) {
  PatchRuns runs;
  for (const TargetTally& target : summary.targets) runs += target.patch_runs;
  return runs;
}

std::vector<FileCoverage> patch_coverage(const Summary& summary) {
  const PointsRun run = points_run_in(summary);
  std::vector<FileCoverage> files;
  for (const PatchedFile& file : summary.patch->files) {
    FileCoverage& coverage = files.emplace_back(FileCoverage{&file});
    for (const PatchLine& line : file.lines) {
      const LineState state = coverage.states.emplace_back(state_of(line, run));
      coverage.changed += state >= LineState::unplaced ? 1 : 0;
      coverage.ran += state >= LineState::ran ? 1 : 0;
      coverage.ran_after_fault += state == LineState::ran_after_fault ? 1 : 0;
      if (state == LineState::never_ran) coverage.never_ran.push_back(line.number);
      if (state == LineState::unplaced) coverage.unplaced.push_back(line.number);
    }
  }
  return files;
}

BreakageCounts breakage_counts(const Summary& summary) {
  const CodePoints reached = points_run_in(summary).at_all;
  BreakageCounts counts;
  for (std::size_t index = 0; index < summary.breakages->size(); ++index) {
    const BreakageResult& result = (*summary.breakages)[index];
    if (result.runs > 0) {
      ++counts.tried;
      if (result.noticed_by.empty()) counts.unnoticed.push_back(index);
    } else {
      ++(reached.contains(summary.patch->breakages[index].point) ? counts.not_tried
                                                                 : counts.never_ran);
    }
  }
  counts.noticed = counts.tried - std::ssize(counts.unnoticed);
  return counts;
}

std::vector<Gap> patch_gaps(const Summary& summary) {
  constexpr const char* no_target = "no target reaches the patch";
  std::vector<Gap> gaps;
  for (const UnwatchedPart& part : summary.patch->unwatched)
    gaps.push_back({"patch", part.what, "a part of the patch could not be watched", part.remedy});
  if (!summary.patch->points.empty() && points_run_in(summary).at_all.empty()) {
    gaps.push_back({"patch", no_target, no_target,
                    "Describe its code path in a SQL target (docs/sql-targets.md), and name that "
                    "file."});
    return gaps;
  }
  for (const FileCoverage& file : patch_coverage(summary)) {
    if (file.never_ran.empty()) continue;
    gaps.push_back(
        {"patch", fmt::format("{}: never ran: {}", file.file->path, line_list(file.never_ran)),
         "a changed line never ran", "Give more --time, or reach those lines with a SQL target."});
  }
  return gaps;
}

std::map<std::string, double> shares_of(const CodePoints& points, const Summary& summary) {
  std::map<CodePoint, int> targets_at;
  for (const TargetTally& target : summary.targets) {
    for (const CodePoint point : target.points_run.at_all) ++targets_at[point];
  }
  std::map<std::string, double> shares;
  double greatest = 0;
  for (const TargetTally& target : summary.targets) {
    for (const CodePoint point : points) {
      if (target.points_run.at_all.contains(point))
        greatest = std::max(greatest, shares[target.name] += 1.0 / targets_at[point]);
    }
  }
  for (auto& [target, share] : shares) share /= greatest;
  return shares;
}

std::map<std::string, double> shares_of_patch(const Summary& summary) {
  return shares_of(points_run_in(summary).at_all, summary);
}

std::set<std::string> targets_worth_the_time(const Summary& summary) {
  constexpr double fair_share = 0.05;
  std::set<std::string> chosen;
  for (const auto& [target, share] : shares_of_patch(summary)) {
    if (share >= fair_share) chosen.insert(target);
  }
  for (const PatchedFile& file : summary.patch->files) {
    CodePoints points;
    for (const PatchLine& line : file.lines) points.insert(line.points.begin(), line.points.end());
    std::map<std::string, double> shares = shares_of(points, summary);
    const auto is_best = [&](const TargetTally& target) { return shares[target.name] == 1; };
    const auto best = std::ranges::find_if(summary.targets, is_best);
    if (best != summary.targets.end()) chosen.insert(best->name);
  }
  PointsRun covered;
  for (const TargetTally& target : summary.targets) {
    if (chosen.contains(target.name)) covered += target.points_run;
  }
  for (const TargetTally& target : summary.targets) {
    if (std::ranges::includes(covered.at_all, target.points_run.at_all)) continue;
    chosen.insert(target.name);
    covered += target.points_run;
  }
  return chosen;
}

std::string line_list(const std::vector<int>& numbers) {
  std::string list;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] <= numbers[last] + 1) ++last;
    list += fmt::format("{}{}", list.empty() ? "" : ", ", numbers[first]);
    if (last > first) list += fmt::format("-{}", numbers[last]);
  }
  return list;
}

}  // namespace streamcheck
