#include "framework/report/terminal.h"

#include "framework/report/patch_report.h"
#include "framework/report/text.h"
#include "framework/report/wording.h"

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
  return rows.empty() ? ""
                      : "Runs with a difference that is no finding:\n" + text_table(rows, "lrl");
}

}  // namespace

std::string terminal_report(const Summary& summary) {
  // What fails the run comes last, nearest to the verdict.
  std::vector<Finding> findings = summary.findings;
  std::stable_partition(findings.begin(), findings.end(),
                        [&](const Finding& finding) { return !summary.fails(finding); });
  std::string text;
  for (const Finding& finding : findings) text += finding_text(summary, finding) + "\n";
  for (const std::string& part :
       {excused_differences(summary), notes_text(notes_of(summary)), target_table(summary),
        summary.patch ? patch_text(summary) : "", gaps_text(summary)}) {
    if (!part.empty()) text += part + "\n";
  }
  return text + verdict_line(summary) + "\n";
}

}  // namespace streamcheck
