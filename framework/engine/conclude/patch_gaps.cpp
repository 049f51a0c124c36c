#include "framework/engine/conclude/patch_gaps.h"

#include <fmt/format.h>

#include "faults/kinds.h"
#include "framework/engine/conclude/patch_coverage.h"

namespace streamcheck {
namespace {

std::vector<Gap> gaps_of_lines(const FileCoverage& coverage) {
  const PatchedFile& file = *coverage.file;
  std::map<std::string, std::vector<int>> by_function;
  for (std::size_t index = 0; index < file.lines.size(); ++index) {
    if (coverage.states[index] == LineState::never_ran)
      by_function[file.lines[index].function].push_back(file.lines[index].number);
  }
  std::vector<Gap> gaps;
  gaps.reserve(by_function.size());
  for (const auto& [function, numbers] : by_function) {
    gaps.push_back(
        {"patch", fmt::format("{}, in {}: never ran: {}", file.path, function, line_list(numbers)),
         "a changed line never ran",
         "Give more --time, reach those lines with a SQL target, or waive the gap.",
         fmt::format("never-ran/{}/{}", file.path, function)});
  }
  return gaps;
}

// A patch may well be for one I/O method, so only its targets need have run under each.
std::vector<Gap> gaps_of_conditions(const Summary& summary) {
  constexpr const char* remedy = "Give more --time or --cases, or waive the gap.";
  std::vector<Gap> gaps;
  const PatchRuns runs = patch_runs_in(summary);
  for (const std::string kind : faults::kind_names) {
    const bool is_left_out = runs.io_methods == std::set<std::string>{"io_uring"} &&
                             summary.faults_left_out_under_io_uring.contains(kind);
    if (runs.faults.contains(kind) || is_left_out) continue;
    gaps.push_back({"patch", "no run of a changed line had the fault " + kind,
                    "a kind of fault never met the patch", remedy, "untried/patch/" + kind});
  }
  for (const std::string& method : summary.io_methods) {
    const auto was_faulted = [&](const TargetTally& target) {
      const auto fired = target.faults_fired.find(method);
      return target.patch_runs.runs > 0 && fired != target.faults_fired.end() &&
             !fired->second.empty();
    };
    if (std::ranges::any_of(summary.targets, was_faulted)) continue;
    gaps.push_back({"patch", "no path that reaches the patch had a fault under " + method,
                    "an I/O method never met the patch", remedy, "untried/patch/" + method});
  }
  return gaps;
}

}  // namespace

std::vector<Gap> patch_gaps(const Summary& summary) {
  constexpr const char* no_target = "no target reaches the patch";
  std::vector<Gap> gaps;
  for (const UnwatchedPart& part : summary.patch->unwatched) {
    gaps.push_back(
        {"patch", part.what, "a part of the patch could not be watched", part.remedy, part.key});
  }
  if (!summary.patch->points.empty() && targets_at_the_patch(summary).empty()) {
    gaps.push_back({"patch", no_target, no_target,
                    "Describe its code path in a SQL target (docs/sql-targets.md), and name that "
                    "file."});
    return gaps;
  }
  for (const FileCoverage& file : patch_coverage(summary)) gaps += gaps_of_lines(file);
  return patch_runs_in(summary).runs > 0 ? gaps + gaps_of_conditions(summary) : gaps;
}

}  // namespace streamcheck
