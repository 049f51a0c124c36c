#include "framework/report/terminal.h"

#include <fmt/format.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/gaps.h"
#include "framework/report/overview.h"
#include "framework/report/patch_report.h"
#include "framework/report/profile_report.h"
#include "framework/report/tests_report.h"
#include "framework/report/text.h"
#include "framework/report/wording.h"
#include "framework/system/unicode.h"

namespace streamcheck {
namespace {

Number faults_fired(const TargetTally& target, const std::string& io_method) {
  Number total = 0;
  if (target.faults_fired.contains(io_method)) {
    for (const auto& [kind, count] : target.faults_fired.at(io_method)) total += count;
  }
  return total;
}

TextRow row_of(const Summary& summary, const TargetTally& target) {
  TextRow row{target.name,
              name_of(target.sides.legacy_by),
              name_of(target.sides.streamified_by),
              std::to_string(target.cases),
              std::to_string(target.reached),
              std::to_string(target.faulted_runs),
              std::to_string(concurrent_cases(target))};
  for (const std::string& method : summary.io_methods)
    row.push_back(std::to_string(faults_fired(target, method)));
  if (!target.sides_chosen || !target.skipped.empty()) std::fill(row.begin() + 1, row.end(), "-");
  row.push_back(verdict_of(summary, target));
  return row;
}

std::string target_table(const Summary& summary) {
  std::vector<TextRow> rows{
      {"", "", "", "", "reached", "faulted", "concurrent"},
      {"target", "legacy", "streamified", "cases", "the path", "runs", "cases"}};
  for (const std::string& method : summary.io_methods) {
    rows[0].emplace_back("faults");
    rows[1].push_back(method);
  }
  rows[1].emplace_back("verdict");
  for (const TargetTally& target : summary.targets) rows.push_back(row_of(summary, target));
  return text_table(rows, "lllrrrr" + std::string(summary.io_methods.size(), 'r') + "l");
}

std::string excused_differences(const Summary& summary) {
  std::vector<TextRow> rows;
  for (const auto& [excuse, count] : excused_in(summary))
    rows.push_back({"", std::to_string(count), excuse});
  Counts noise;
  for (const TargetTally& target : summary.targets) {
    for (const auto& [observation, count] : target.noise) noise[observation] += count;
  }
  for (const auto& [observation, count] : noise)
    rows.push_back({"", std::to_string(count),
                    "a part of `" + observation + "` also changes from one run to the next"});
  return rows.empty() ? ""
                      : "Runs with a difference that is no finding:\n" + text_table(rows, "lrl");
}

// A few targets fit on the screen, and many are listed by their verdict.
std::string targets_text(const Summary& summary) {
  constexpr std::size_t most_rows = 6;
  const auto runs = [](const TargetTally& target) { return target.skipped.empty(); };
  if (summary.is_verbose || summary.targets.size() <= most_rows) return target_table(summary);
  Summary running = summary;
  std::erase_if(running.targets, std::not_fn(runs));
  const bool has_table = running.targets.size() <= most_rows;

  std::map<std::string, std::vector<std::string>> by_verdict;
  for (const TargetTally& target : summary.targets) {
    if (!has_table || !runs(target)) by_verdict[verdict_of(summary, target)].push_back(target.name);
  }
  std::string text = (has_table ? target_table(running) : "") +
                     fmt::format("{}; --verbose lists them all:\n",
                                 counted(std::ssize(summary.targets), "target"));
  for (const auto& [verdict, names] : by_verdict) {
    text += wrapped(
        fmt::format(
            "{} {}{}", names.size(), verdict,
            names.size() > 2 * most_rows ? "" : fmt::format(" ({})", fmt::join(names, ", "))),
        "  ");
  }
  return text;
}

std::string tolerated_text(const Summary& summary, const std::vector<Finding>& bugs) {
  constexpr std::size_t most_bytes = 190;
  const bool is_folded = !summary.is_verbose && summary.origin != CaseOrigin::saved;
  std::string text;
  Number untouched = 0;
  for (const Finding& bug : bugs) {
    if (!is_folded || !bug.unsaved_case.empty() || !bug.known ||
        waiver_of(summary, bug) != nullptr) {
      text += (text.empty() ? "" : "\n") + finding_text(summary, bug);
    } else if ((summary.patch || summary.has_baseline()) && !bug.failure.fixed) {
      ++untouched;
    } else {
      text +=
          heading_of(summary, bug) + "\n" + wrapped(abridged(bug.known->cause, most_bytes), "  ");
    }
  }
  return untouched == 0
             ? text
             : text +
                   fmt::format("KNOWN: {} of PostgreSQL's own showed too; --verbose says which.\n",
                               counted(untouched, "bug"));
}

}  // namespace

std::string terminal_report(const Summary& summary) {
  constexpr int screen_lines = 22;
  if (summary.targets.empty())
    return verdict_text(summary) + ".\n" + (summary.tests ? tests_text(summary) : "");
  std::vector<Finding> failing;
  std::vector<Finding> fixed;
  std::vector<Finding> tolerated;
  for (const Finding& bug : bugs_of(summary))
    (fails_the_run(summary, bug) ? failing : bug.failure.fixed ? fixed : tolerated).push_back(bug);

  std::string text;
  for (const Finding& bug : failing) text += finding_text(summary, bug) + "\n";
  for (const std::string& part :
       {tolerated_text(summary, fixed), gaps_text(summary),
        summary.patch ? patch_text(summary) : "", summary.tests ? tests_text(summary) : "",
        profile_text(summary), tolerated_text(summary, tolerated), targets_text(summary),
        summary.is_verbose ? excused_differences(summary) : "", notes_text(notes_of(summary))}) {
    if (!part.empty()) text += part + "\n";
  }
  // A pager or a log shows the top of a long report, and a terminal its end.
  const bool is_long = std::ranges::count(text, '\n') > screen_lines;
  const std::string overview = is_long || summary.patch ? overview_text(summary) + "\n" : "";
  return verdict_text(summary) + "\n" + builds_text(summary.server, summary.baseline) + "\n" +
         overview + text + (is_long ? overview : "") + verdict_line(summary) + "\n";
}

}  // namespace streamcheck
