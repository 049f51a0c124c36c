#include "framework/report/exec_report.h"

#include <fmt/core.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/gaps.h"
#include "framework/report/patch_report.h"
#include "framework/report/text.h"
#include "framework/report/wording.h"

namespace streamcheck {

std::string exec_report(const Summary& summary) {
  if (summary.targets.empty()) return verdict_text(summary) + ".\n";
  std::string text = "\n";
  for (const Finding& finding : bugs_of(summary)) text += finding_text(summary, finding) + "\n";

  TargetTally tally = summary.targets.at(0);
  std::vector<TextRow> rows{{"io_method", "short reads", "delays"}};
  for (const std::string& method : summary.io_methods) {
    rows.push_back({method, std::to_string(tally.faults_fired[method]["short-read"]),
                    std::to_string(tally.faults_fired[method]["delay"])});
  }
  const int status = summary.command_status.value_or(0);
  const std::string verdict =
      has_failed(summary) ? "FAIL: the server broke the stream contract"
      : status != 0       ? fmt::format("FAIL: the command exited with status {} under {}", status,
                                        summary.io_methods.back())
      : conclusion_of(summary) == Conclusion::pass ? "PASS: every stream kept its contract"
                                                   : verdict_text(summary);
  const std::vector<std::string> notes = summary.notes + notes_on_waivers(summary);
  return text + builds_text(summary.server, {}) + notes_text(notes) + text_table(rows, "lrr") +
         (summary.patch ? "\n" + patch_text(summary) : "") + gaps_text(summary) +
         fmt::format(
             "\n{}{}. PostgreSQL {}, seed {}, {} streams and {} evictions in {:.1f} s.\n", verdict,
             has_failed(summary) || summary.findings.empty() ? "" : ", known and waived bugs aside",
             summary.server.version, summary.seed, tally.cases, tally.events["evict"],
             summary.seconds);
}

}  // namespace streamcheck
