#include "framework/report/wording.h"

#include <fmt/format.h>

#include "framework/model/summaries/gaps.h"
#include "framework/report/text.h"

namespace streamcheck {
namespace {

std::string counted(Number count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

const char* label_of(const Summary& summary, const Finding& finding) {
  return summary.fails(finding) ? "FAIL" : finding.known ? "KNOWN" : "SHARED";
}

std::string why_tolerated(const Finding& finding) {
  if (finding.known) return "known upstream bug: " + finding.known->cause;
  return finding.failure.shared ? "the baseline fails in the same way" : "";
}

std::string finding_text(const Summary& summary, const Finding& finding) {
  const std::string& mutant = finding.smallest.mutant;
  std::string text =
      fmt::format("{} {}: {}  ({}, {}{})\n", label_of(summary, finding), finding.target,
                  finding.failure.property, summary.server, finding.smallest.io_method,
                  mutant.empty() ? "" : ", mutant " + mutant);
  text += wrapped(finding.failure.message, "  ");
  if (!finding.statement.empty()) text += wrapped("statement: " + finding.statement, "  ");
  if (const std::string why = why_tolerated(finding); !why.empty()) text += wrapped(why, "  ");
  if (!finding.description.empty()) text += wrapped("smallest case: " + finding.description, "  ");
  if (finding.replays > 0) {
    text += fmt::format("  seen {}; reproduces in {} of {} replays\n",
                        counted(finding.count, "time"), finding.replays_failed, finding.replays);
  }
  if (!finding.unsaved_case.empty())
    return text + "  its file could not be written, so save this as one:\n\n" +
           finding.unsaved_case;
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
  const bool has_gaps = target.cases > 0 && !gaps_of(summary, target).empty();
  for (const Finding& finding : summary.findings) {
    if (!target.signatures.contains(finding.failure.signature)) continue;
    if (summary.fails(finding)) return "FAIL";
    verdict = finding.known ? "known bug" : "shared";
  }
  return !target.broken.cause.empty() ? "given up" : has_gaps ? "incomplete" : verdict;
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
  for (const TargetTally& target : summary.targets) {
    if (!target.why_no_meeting.empty() && target.meetings.size() < summary.io_methods.size())
      notes.push_back(
          fmt::format("{} need not meet another reader: {}", target.name, target.why_no_meeting));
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

std::vector<GapGroup> grouped_gaps(const Summary& summary) {
  std::vector<GapGroup> groups;
  for (const Gap& gap : gaps_of(summary)) {
    auto group = std::ranges::find_if(groups, [&](const GapGroup& other) {
      return other.cause == gap.cause && other.remedy == gap.remedy;
    });
    if (group == groups.end()) group = groups.insert(group, {gap.cause, gap.remedy});
    group->gaps.push_back(gap);
  }
  return groups;
}

std::string gaps_text(const Summary& summary) {
  constexpr std::size_t most_listed = 3;
  constexpr std::size_t most_targets = 8;
  std::string text;
  for (const GapGroup& group : grouped_gaps(summary)) {
    std::vector<std::string> items;
    const bool lists_each =
        group.gaps.size() <= most_listed && group.gaps.front().what != group.cause;
    for (const Gap& gap : group.gaps) {
      const std::string item = lists_each ? gap.target + ": " + gap.what : gap.target;
      if (std::ranges::count(items, item) == 0) items.push_back(item);
    }
    if (items.size() > most_targets) {
      items[most_targets - 1] = fmt::format("and {} more", items.size() - most_targets + 1);
      items.resize(most_targets);
    }
    text += fmt::format("GAP {} ({})\n", group.cause, group.gaps.size()) +
            wrapped(fmt::format("{}", fmt::join(items, lists_each ? "; " : ", ")), "  ") +
            wrapped(group.remedy, "  ");
  }
  return text;
}

std::string verdict_line(const Summary& summary) {
  const Number failing = std::ranges::count_if(
      summary.findings, [&](const Finding& finding) { return summary.fails(finding); });
  const Number known = std::ranges::count_if(summary.findings, [&](const Finding& finding) {
    return finding.known && !summary.fails(finding);
  });
  const Number shared = std::ssize(summary.findings) - failing - known;
  const Number gaps = std::ssize(gaps_of(summary));
  std::string verdict = failing > 0           ? "FAIL: " + counted(failing, "finding")
                        : summary.interrupted ? "INTERRUPTED: no finding so far"
                        : conclusion_of(summary) == Conclusion::pass ? "PASS: every property held"
                        : gaps > 0 ? "INCOMPLETE: " + counted(gaps, "gap") + " and no finding"
                                   : "INCOMPLETE: no finding before it had to stop";
  if (known > 0) verdict += ", " + counted(known, "known bug") + " aside";
  if (shared > 0) verdict += ", " + counted(shared, "failure") + " shared with the baseline";
  return fmt::format(
      "{}. PostgreSQL {}{}, seed {}, {}{} in {:.1f} s.", verdict, summary.server,
      summary.baseline.empty() ? "" : " against " + summary.baseline, summary.seed,
      counted(summary.cases(), "case"),
      summary.corpus_cases > 0 ? fmt::format(" and {} from the corpus", summary.corpus_cases) : "",
      summary.seconds);
}

}  // namespace streamcheck
