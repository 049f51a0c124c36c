#include "framework/engine/conclude/patch_coverage.h"

#include <fmt/core.h>

#include "framework/engine/conclude/bugs.h"

namespace streamcheck {
namespace {

LineState state_of(const PatchLine& line, const PointsRun& run) {
  const auto is_in = [&](const CodePoints& points) {
    return std::ranges::any_of(line.points,
                               [&](CodePoint point) { return points.contains(point); });
  };
  if (line.cannot_happen && !is_in(run.at_all)) return LineState::cannot_happen;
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
      if (state == LineState::cannot_happen) coverage.cannot_happen.push_back(line.number);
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

bool was_entered(const PatchedFunction& function, const PointsRun& run) {
  return std::ranges::any_of(function.entries,
                             [&](CodePoint entry) { return run.at_all.contains(entry); });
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

std::vector<std::string> targets_at_the_patch(const Summary& summary) {
  const auto is_inside = [&](CodePoint point) {
    return !summary.patch->points_around.contains(point);
  };
  std::vector<std::string> names;
  for (const TargetTally& target : summary.targets) {
    if (std::ranges::any_of(target.points_run.at_all, is_inside)) names.push_back(target.name);
  }
  return names;
}

void leave_out_targets_beside_the_patch(Summary& summary) {
  if (!summary.patch || summary.patch->may_be_anywhere || patch_runs_in(summary).runs == 0) return;
  std::set<std::string> failing;
  for (const Finding& bug : bugs_of(summary)) {
    if (fails_the_run(summary, bug)) failing.insert(bug.target);
  }
  for (TargetTally& target : summary.targets) {
    if (target.is_named || !target.sides_chosen || target.patch_runs.runs > 0 ||
        !target.skipped.empty() || !target.broken.cause.empty() || failing.contains(target.name))
      continue;
    target.skipped = target.cases > 0 ? "it does not reach the patch"
                                      : "its first case came nowhere near the patch";
    target.baseline_streams &= target.streamed == 0;
  }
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
