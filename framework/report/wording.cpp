#include "framework/report/wording.h"

#include <fmt/format.h>

#include "framework/report/text.h"

namespace streamcheck {
namespace {

std::string counted(Number count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

std::string finding_text(const Summary& summary, const Finding& finding) {
  const std::string& mutant = finding.smallest.mutant;
  std::string text =
      fmt::format("{} {}: {}  ({}, {}{})\n", summary.fails(finding) ? "FAIL" : "KNOWN",
                  finding.target, finding.failure.property, summary.server,
                  finding.smallest.io_method, mutant.empty() ? "" : ", mutant " + mutant);
  text += wrapped(finding.failure.message, "  ");
  if (!finding.statement.empty()) text += wrapped("statement: " + finding.statement, "  ");
  if (finding.known) text += wrapped("known upstream bug: " + finding.known->cause, "  ");
  if (!finding.description.empty()) text += wrapped("smallest case: " + finding.description, "  ");
  if (finding.replays > 0) {
    text += fmt::format("  seen {}; reproduces in {} of {} replays\n",
                        counted(finding.count, "time"), finding.replays_failed, finding.replays);
  }
  return finding.file.empty() ? text : text + "  " + replay_command_of(summary, finding) + "\n";
}

std::string replay_command_of(const Summary& summary, const Finding& finding) {
  const std::string file = finding.file;
  return command_line(std::vector<std::string>{"streamcheck", "replay"} +
                      summary.install_arguments +
                      std::vector{file.starts_with('-') ? "./" + file : file});
}

std::string verdict_of(const Summary& summary, const TargetTally& target) {
  if (!target.skipped.empty()) return "skipped: " + target.skipped;
  std::string verdict = target.cases > 0 ? "ok" : "not run";
  for (const Finding& finding : summary.findings) {
    if (!target.signatures.contains(finding.failure.signature)) continue;
    if (summary.fails(finding)) return "FAIL";
    verdict = "known bug";
  }
  return verdict;
}

std::vector<std::string> notes_of(const Summary& summary) {
  std::vector<std::string> notes = summary.notes;
  for (const std::filesystem::path file : summary.no_longer_reproduced) {
    notes.push_back(
        fmt::format("the known bug of {} no longer reproduces", file.filename().string()));
  }
  if (!summary.uncovered_streams.empty()) {
    notes.push_back(fmt::format("no target covers the streams with these callbacks: {}",
                                fmt::join(summary.uncovered_streams, ", ")));
  }
  const auto by_reference = [](const TargetTally& target) {
    return target.cases > 0 && target.sides.legacy_by == LegacyBy::reference;
  };
  if (std::ranges::any_of(summary.targets, by_reference)) {
    notes.emplace_back(
        "the reference reader shares the consumer's code, so only the target's expectation can see "
        "a callback that skips a block. Give --baseline an unpatched build to compare with its own "
        "code");
  }
  return notes;
}

Counts excused_in(const Summary& summary) {
  Counts total;
  for (const TargetTally& target : summary.targets) {
    for (const auto& [excuse, count] : target.excused) total[excuse] += count;
  }
  return total;
}

std::string verdict_line(const Summary& summary) {
  const Number failing = std::ranges::count_if(
      summary.findings, [&](const Finding& finding) { return summary.fails(finding); });
  const Number tolerated = std::ssize(summary.findings) - failing;
  const std::string verdict = failing > 0           ? "FAIL: " + counted(failing, "finding")
                              : summary.interrupted ? "INTERRUPTED: no finding so far"
                                                    : "PASS: every property held";
  return fmt::format(
      "{}{}. PostgreSQL {}{}, seed {}, {}{} in {:.1f} s.", verdict,
      tolerated > 0 ? ", " + counted(tolerated, "known bug") + " aside" : "", summary.server,
      summary.baseline.empty() ? "" : " against " + summary.baseline, summary.seed,
      counted(summary.cases(), "case"),
      summary.corpus_cases > 0 ? fmt::format(" and {} from the corpus", summary.corpus_cases) : "",
      summary.seconds);
}

}  // namespace streamcheck
