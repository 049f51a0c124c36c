#include "framework/report/mail.h"

#include <fmt/format.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/patch_coverage.h"
#include "framework/report/profile_report.h"
#include "framework/report/text.h"
#include "framework/report/wording.h"

namespace streamcheck {
namespace {

std::string item(const std::string& text) {
  return "-" + wrapped(text, "  ", mail_columns).substr(1);
}

std::string section(const std::string& heading, const std::string& items) {
  return items.empty() ? "" : "\n" + heading + ":\n" + items;
}

std::string paths_text(const std::vector<std::string>& names) {
  constexpr std::size_t most_named = 8;
  return names.empty() || names.size() > most_named ? counted(std::ssize(names), "code path")
                                                    : fmt::format("{}", fmt::join(names, ", "));
}

std::string what_was_tried(const Summary& summary) {
  TargetTally total;
  std::vector<std::string> names;
  for (const TargetTally& target : summary.targets) {
    total += target;
    if (target.cases > 0 && target.skipped.empty()) names.push_back(target.name);
  }
  std::set<std::string> kinds;
  for (const auto& [method, fired] : total.faults_fired) {
    for (const auto& [kind, count] : fired) kinds.insert(kind);
  }
  std::string text =
      item(fmt::format("{} of {}, under io_method {} (seed {}, {:.0f} s)",
                       counted(total.cases + summary.corpus_cases, "case"), paths_text(names),
                       fmt::join(summary.io_methods, ", "), summary.seed, summary.seconds));
  if (total.faulted_runs > 0)
    text += item(fmt::format("{} with injected faults: {}", counted(total.faulted_runs, "run"),
                             fmt::join(kinds, ", ")));
  if (concurrent_cases(total) > 0)
    text += item(counted(concurrent_cases(total), "case") +
                 " in which one backend met another's read in flight");
  return text;
}

// A run that executed no changed line says nothing about the patch, so it is left out.
std::string what_the_patch_got(const Summary& summary) {
  FileCoverage lines{};
  for (const FileCoverage& file : patch_coverage(summary)) {
    lines.changed += file.changed;
    lines.ran += file.ran;
    lines.ran_after_fault += file.ran_after_fault;
  }
  std::string text = item(fmt::format(
      "{} of the patch's {} changed lines with code ran, {} of them also after an injected fault",
      lines.ran, lines.changed, lines.ran_after_fault));
  const PatchRuns runs = patch_runs_in(summary);
  if (runs.runs == 0) return text;
  std::vector<std::string> names;
  for (const TargetTally& target : summary.targets) {
    if (target.patch_runs.runs > 0) names.push_back(target.name);
  }
  text += item(fmt::format("changed lines ran in {} of {}, under io_method {} (seed {}, {:.0f} s)",
                           counted(runs.runs, "run"), paths_text(names),
                           fmt::join(runs.io_methods, ", "), summary.seed, summary.seconds));
  text +=
      item(runs.faulted_runs == 0 ? "none of those runs had an injected fault"
                                  : fmt::format("{} of those runs had injected faults: {}",
                                                runs.faulted_runs, fmt::join(runs.faults, ", ")));
  if (runs.meetings > 0)
    text +=
        item(fmt::format("in {} of them one backend met another's read in flight", runs.meetings));
  if (!summary.breakages) return text;
  const BreakageCounts counts = breakage_counts(summary);
  return text + item(fmt::format("{} of {} slips made on purpose in those lines were noticed",
                                 counts.noticed, counts.tried));
}

}  // namespace

std::string mail_summary(const Summary& summary) {
  std::map<std::string, std::string> items;
  std::set<std::string> known;
  for (const Finding& bug : bugs_of(summary)) {
    const std::string label = label_of(summary, bug);
    const Waiver* waiver = waiver_of(summary, bug);
    if (label == "KNOWN") known.insert(bug.target);
    items[label] += item(
        bug.target + ": " + (bug.known ? bug.known->cause : bug.failure.message) + "." +
        (label == "FAIL" && !bug.description.empty()
             ? fmt::format(" Smallest case, under {}: {}.", bug.smallest.io_method, bug.description)
             : "") +
        (waiver != nullptr && !waiver->reason.empty() ? " Waived: " + waiver->reason : ""));
  }
  std::string gaps;
  for (const GapGroup& group : grouped_gaps(summary))
    gaps += item(fmt::format("{} ({})", group.cause, group.gaps.size()));
  return wrapped("streamcheck: " + verdict_text(summary) + ".", "", mail_columns) +
         section("Builds", item("tested: PostgreSQL " + summary.server.text()) +
                               (summary.has_baseline()
                                    ? item("baseline: PostgreSQL " + summary.baseline.text())
                                    : "")) +
         section("Tried", summary.patch ? what_the_patch_got(summary) : what_was_tried(summary)) +
         section(summary.has_baseline() && !summary.strict ? "New" : "Found", items["FAIL"]) +
         section("Fixed", items["FIXED"]) + section("Also on the baseline", items["UNCHANGED"]) +
         section("Waived", items["WAIVED"]) +
         section("How the work was done", profile_text(summary)) + section("Not covered", gaps) +
         section("Paths that showed known upstream bugs",
                 known.empty() ? "" : item(fmt::format("{}", fmt::join(known, ", "))));
}

}  // namespace streamcheck
