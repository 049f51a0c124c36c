#include "framework/report/wording.h"

#include <fmt/format.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/gaps.h"
#include "framework/report/text.h"
#include "framework/report/where_report.h"

namespace streamcheck {

std::string counted(Number count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

const char* label_of(const Summary& summary, const Finding& bug) {
  return fails_the_run(summary, bug)          ? "FAIL"
         : bug.failure.fixed                  ? "FIXED"
         : waiver_of(summary, bug) != nullptr ? "WAIVED"
         : bug.known                          ? "KNOWN"
                                              : "UNCHANGED";
}

std::string heading_of(const Summary& summary, const Finding& bug) {
  const std::string change = change_of(summary, bug);
  const std::string& mutant = bug.smallest.mutant;
  return fmt::format("{} {}: {}  ({}{}{})", label_of(summary, bug), bug.target,
                     bug.failure.property,
                     change.empty() ? summary.server.version + ", " : change + ", ",
                     bug.smallest.io_method, mutant.empty() ? "" : ", mutant " + mutant);
}

std::string standing_of(const Summary& summary, const Finding& bug) {
  std::vector<std::string> parts;
  if (const Waiver* waiver = waiver_of(summary, bug))
    parts.push_back(waiver->reason.empty() ? "waived" : "waived: " + waiver->reason);
  if (bug.known) parts.push_back("known upstream bug: " + bug.known->cause);
  if (const std::string change = change_of(summary, bug); !change.empty() && !bug.known) {
    parts.emplace_back(change == "new"     ? "the baseline does not fail in this way"
                       : change == "fixed" ? "only the baseline fails in this way"
                                           : "the baseline fails in the same way");
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string other_signatures_of(const Finding& bug) {
  std::vector<std::string> signatures;
  for (const Failure& failure : bug.also) signatures.push_back(failure.signature);
  return fmt::format("{}", fmt::join(signatures, ", "));
}

Failure::Tries tries_of(const Finding& bug) {
  return bug.replays > 0 ? Failure::Tries{bug.replays, bug.replays_failed} : bug.failure.tries;
}

std::string finding_text(const Summary& summary, const Finding& bug) {
  std::string text = heading_of(summary, bug) + "\n" + wrapped(bug.failure.message, "  ");
  const auto add = [&](const std::string& label, const std::string& content) {
    if (!content.empty()) text += wrapped(label + content, "  ");
  };
  text += backtrace_text(summary, bug, "    ");
  for (const std::string& sentence : place_sentences(summary, bug)) add("", sentence);
  add("statement: ", bug.statement);
  add("", standing_of(summary, bug));
  add(bug.is_partly_shrunk ? "case, as far as there was time to shrink it: " : "smallest case: ",
      bug.description);
  add("signature: ", bug.failure.signature);
  for (const Failure& other : bug.also) add("also: ", other.signature + " (" + other.message + ")");
  if (bug.replays > 0) {
    text += fmt::format("  seen {}; reproduces in {} of {} replays\n", counted(bug.count, "time"),
                        bug.replays_failed, bug.replays);
  } else if (bug.failure.tries.tried > 1) {
    text += fmt::format("  failed in {} of {} tries\n", bug.failure.tries.failed,
                        bug.failure.tries.tried);
  }
  if (!bug.unsaved_case.empty())
    return text + "  its file could not be written, so save this as one:\n\n" + bug.unsaved_case;
  return bug.file.empty() ? text : text + "  " + replay_command_of(summary, bug) + "\n";
}

std::string replay_command_of(const Summary& summary, const Finding& bug) {
  const std::string file = bug.file;
  return command_line(std::vector<std::string>{summary.program, "replay"} +
                      summary.install_arguments +
                      std::vector{file.starts_with('-') ? "./" + file : file});
}

std::string builds_text(const BuildName& server, const BuildName& baseline) {
  return "  tested:   PostgreSQL " + server.text() + "\n" +
         (baseline.version.empty() ? "" : "  baseline: PostgreSQL " + baseline.text() + "\n");
}

std::string verdict_of(const Summary& summary, const TargetTally& target) {
  if (!target.skipped.empty()) return "skipped: " + target.skipped;
  std::string verdict = target.cases > 0 ? "ok" : "not run";
  const bool has_gaps = target.cases > 0 && !gaps_of(summary, target).empty();
  const auto was_met = [&](const Failure& failure) {
    return target.signatures.contains(failure.signature);
  };
  for (const Finding& bug : bugs_of(summary)) {
    if (bug.failure.fixed || !(was_met(bug.failure) || std::ranges::any_of(bug.also, was_met)))
      continue;
    if (fails_the_run(summary, bug)) return "FAIL";
    verdict = waiver_of(summary, bug) != nullptr ? "waived" : bug.known ? "known bug" : "unchanged";
  }
  return !target.broken.cause.empty() ? "given up" : has_gaps ? "incomplete" : verdict;
}

std::vector<std::string> notes_on_waivers(const Summary& summary) {
  std::vector<std::string> notes;
  for (const std::string& signature : unmatched_waivers(summary)) {
    const std::set<std::string> finer = finer_signatures(summary, signature);
    notes.push_back(
        finer.empty() ? fmt::format("the waiver of {} matched nothing", signature)
                      : fmt::format("the waiver of {} names more than one cause, and waives none. "
                                    "In its place, write those that you mean of: {}",
                                    signature, fmt::join(finer, ", ")));
  }
  for (const Finding& bug : bugs_of(summary)) {
    const std::vector<std::string> left = unwaived_signatures(summary, bug);
    if (left.empty() || left.size() == bug.also.size() + 1) continue;
    notes.push_back(
        fmt::format("a waiver covers only a part of the finding {}. If the rest has the "
                    "same cause, also waive: {}",
                    bug.failure.signature, fmt::join(left, ", ")));
  }
  return notes;
}

std::vector<std::string> notes_of(const Summary& summary) {
  std::vector<std::string> notes = summary.notes;
  for (const std::filesystem::path file : summary.no_longer_reproduced) {
    notes.push_back(
        fmt::format("the known bug of {} no longer reproduces", file.filename().string()));
  }
  notes += notes_on_waivers(summary);
  if (!summary.uncovered_streams.empty()) {
    notes.push_back(fmt::format("no target covers the streams with these callbacks: {}",
                                fmt::join(summary.uncovered_streams, ", ")));
  }
  for (const TargetTally& target : summary.targets) {
    if (!summary.patch && target.skipped.empty() && !target.why_no_meeting.empty() &&
        target.meetings.size() < summary.io_methods.size())
      notes.push_back(fmt::format("concurrent reads were not tested for {}, because {}",
                                  target.name, target.why_no_meeting));
  }
  const auto by_reference = [](const TargetTally& target) {
    return target.cases > 0 && target.sides.legacy_by == LegacyBy::reference;
  };
  if (std::ranges::any_of(summary.targets, by_reference)) {
    notes.emplace_back(
        "without --baseline, a stream is compared with reading the blocks that its own callback "
        "names, "
        "one at a time. Give --baseline an unpatched build to check the callback as well");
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
    text += fmt::format("GAP {} ({})\n", group.cause, group.gaps.size());
    const bool is_of_the_patch = group.gaps.front().target == "patch";
    if (summary.is_verbose || group.gaps.size() <= (is_of_the_patch ? most_targets : most_listed)) {
      for (const Gap& gap : group.gaps)
        text += wrapped(gap.target + ": " + gap.what, "  ") + "    key: " + gap.key + "\n";
      text += wrapped(group.remedy, "  ");
      continue;
    }
    std::vector<std::string> items;
    for (const Gap& gap : group.gaps) {
      const std::string& item = is_of_the_patch ? gap.key : gap.target;
      if (std::ranges::count(items, item) == 0) items.push_back(item);
    }
    if (items.size() > most_targets) {
      items[most_targets - 1] = fmt::format("and {} more", items.size() - most_targets + 1);
      items.resize(most_targets);
    }
    text += wrapped(fmt::format("{}", fmt::join(items, ", ")), "  ") + wrapped(group.remedy, "  ");
  }
  return text;
}

std::string verdict_text(const Summary& summary) {
  Counts labels;
  for (const Finding& bug : bugs_of(summary)) ++labels[label_of(summary, bug)];
  const Number gaps = std::ssize(gaps_of(summary));
  const std::string finding = summary.has_baseline() && !summary.strict ? "new finding" : "finding";
  std::string verdict = labels["FAIL"] > 0      ? "FAIL: " + counted(labels["FAIL"], finding)
                        : summary.interrupted   ? "INTERRUPTED: no finding so far"
                        : why_untested(summary) ? "UNTESTED: " + why_untested(summary)->cause
                        : conclusion_of(summary) == Conclusion::pass ? "PASS: every check held"
                        : gaps > 0 ? "INCOMPLETE: " + counted(gaps, "gap") + " and no " + finding
                                   : "INCOMPLETE: no finding before it had to stop";
  if (labels["KNOWN"] > 0 && !summary.patch)
    verdict += ", besides " + counted(labels["KNOWN"], "known bug") + " of PostgreSQL's";
  for (const auto& [label, word] :
       {std::pair{"UNCHANGED", "unchanged"}, {"WAIVED", "waived"}, {"FIXED", "fixed"}}) {
    if (labels[label] > 0) verdict += fmt::format(", {} {}", labels[label], word);
  }
  if (const Number waived = std::ssize(waived_gaps_of(summary)); waived > 0)
    verdict += ", " + counted(waived, "gap") + " waived";
  return verdict;
}

std::string verdict_line(const Summary& summary) {
  return fmt::format(
      "{}. PostgreSQL {}{}, seed {}, {}{} in {:.1f} s.", verdict_text(summary),
      summary.server.version, summary.has_baseline() ? " against " + summary.baseline.version : "",
      summary.seed, counted(summary.cases(), "case"),
      summary.corpus_cases > 0 ? fmt::format(" and {} of known bugs", summary.corpus_cases) : "",
      summary.seconds);
}

}  // namespace streamcheck
