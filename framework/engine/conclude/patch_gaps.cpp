#include "framework/engine/conclude/patch_gaps.h"

#include <fmt/format.h>

#include "framework/engine/conclude/patch_coverage.h"
#include "framework/evidence/runs.h"

namespace streamcheck {
namespace {

std::vector<Gap> gaps_of_lines(const FileCoverage& coverage, const Summary& summary) {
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
        {"patch",
         fmt::format("{} {} of {}, in {}, never ran", numbers.size() == 1 ? "line" : "lines",
                     line_list(numbers), file.path, function),
         "a changed line never ran", way_to_reach_the_patch(summary) + " Or waive the gap.",
         fmt::format("never-ran/{}/{}", file.path, function)});
  }
  return gaps;
}

// By the targets that reach it. A patch may well be for one I/O method, and a failed read may
// always end the statement before its lines.
std::vector<Gap> gaps_of_conditions(const Summary& summary) {
  std::set<std::string> met;
  for (const TargetTally& target : summary.targets) {
    for (const auto& [method, fired] : target.faults_fired) {
      if (target.patch_runs.runs == 0 || fired.empty()) continue;
      met.insert(method);
      for (const auto& [kind, count] : fired) met.insert(kind);
    }
  }
  if (summary.io_methods == std::vector<std::string>{"io_uring"})
    met.merge(std::set(summary.faults_left_out_under_io_uring));

  std::vector<Gap> gaps;
  const auto require = [&](const std::string& name, const char* what, const char* cause) {
    if (met.contains(name)) return;
    gaps.push_back({"patch", fmt::format("no path that reaches the patch had {} {}", what, name),
                    cause, "Give more --time or --cases, or waive the gap.",
                    "untried/patch/" + name});
  };
  if (patch_runs_in(summary).faulted_runs == 0) {
    return {{"patch", "no changed line ran in a run that had a fault",
             "no fault was tried on the patch",
             "A case that fails without faults gets none, so first fix any finding. Otherwise give "
             "more --time or --cases, or waive the gap.",
             "untried/patch/faults"}};
  }
  std::set<std::string> due(kinds_of_reads().begin(), kinds_of_reads().end());
  for (const TargetTally& target : summary.targets) {
    if (target.patch_runs.runs > 0) due.insert(target.due_faults.begin(), target.due_faults.end());
  }
  for (const std::string& kind : due) {
    if (summary.origin != CaseOrigin::users_command)
      require(kind, "the fault", "a kind of fault was never tried on the patch");
  }
  for (const std::string& method : summary.io_methods)
    require(method, "a fault under", "an I/O method was never tried on the patch");
  return gaps;
}

}  // namespace

std::string way_to_reach_the_patch(const Summary& summary) {
  if (summary.origin == CaseOrigin::users_command)
    return "Give a command that reaches those lines.";
  if (summary.tests && !summary.tests->exec_command.empty()) {
    return "The code has TAP or isolation tests, which only `exec` can run: " +
           summary.tests->exec_command;
  }
  return patch_runs_in(summary).runs > 0
             ? "Give more --time, or give --tests a psql script that reaches those lines."
             : "Give --tests a psql script that reaches it, or run any other test under "
               "`streamcheck exec --patch`.";
}

std::vector<Gap> patch_gaps(const Summary& summary) {
  constexpr const char* no_target = "no target reaches the patch";
  std::vector<Gap> gaps;
  for (const UnwatchedPart& part : summary.patch->unwatched) {
    gaps.push_back(
        {"patch", part.what, "a part of the patch could not be watched", part.remedy, part.key});
  }
  if (!summary.patch->points.empty() && targets_at_the_patch(summary).empty()) {
    gaps.push_back({"patch", no_target, no_target, way_to_reach_the_patch(summary)});
    return gaps;
  }
  for (const FileCoverage& file : patch_coverage(summary)) gaps += gaps_of_lines(file, summary);
  return patch_runs_in(summary).runs > 0 ? gaps + gaps_of_conditions(summary) : gaps;
}

}  // namespace streamcheck
