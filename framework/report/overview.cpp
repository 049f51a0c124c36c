#include "framework/report/overview.h"

#include <fmt/format.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/gaps.h"
#include "framework/report/patch_report.h"
#include "framework/report/profile_report.h"
#include "framework/report/text.h"
#include "framework/report/where_report.h"
#include "framework/report/wording.h"
#include "framework/system/unicode.h"

namespace streamcheck {
namespace {

std::string amount_tested(const Summary& summary) {
  if (summary.patch) return lines_sentence(summary);
  Number faulted_runs = 0;
  Number paths = 0;
  for (const TargetTally& target : summary.targets) {
    faulted_runs += target.faulted_runs;
    paths += target.cases > 0 ? 1 : 0;
  }
  return fmt::format("{} of {} ran, and {} had injected faults.", counted(summary.cases(), "case"),
                     counted(paths, "code path"), counted(faulted_runs, "run"));
}

void add_next_step(const Summary& summary, const std::vector<Finding>& failing,
                   std::vector<OverviewLine>& lines) {
  if (!failing.empty()) {
    if (failing.front().file.empty() || !failing.front().unsaved_case.empty()) return;
    lines += {{"Next", replay_command_of(summary, failing.front()), true},
              {"",
               "Add --trace to see the reads. For a test to post, give --tap and the file's "
               "folder, which tries each finding."}};
  } else if (const std::optional<Problem> why = why_untested(summary)) {
    lines.push_back({"Next", why->remedy});
  } else if (std::vector<GapGroup> groups = grouped_gaps(summary); !groups.empty()) {
    // The user can do least about these.
    std::stable_partition(groups.begin(), groups.end(), [](const GapGroup& group) {
      return !group.gaps.front().key.starts_with("unwatched/");
    });
    const std::vector<Gap>& gaps = groups.front().gaps;
    const std::size_t others = gaps_of(summary).size() - 1;
    lines +=
        {{"Untested",
          as_a_sentence(fmt::format(
              "{}{}{}", gaps.front().target == "patch" ? "" : "in " + gaps.front().target + ", ",
              gaps.front().what,
              others == 0 ? "" : fmt::format(", and {} more marked GAP", others)))},
         {"Next", groups.front().remedy}};
  } else if (summary.patch) {
    lines.push_back(
        {"Next",
         "Post the patch with summary.txt, or first run `fuzz` with the same options overnight."});
  }
}

}  // namespace

std::vector<OverviewLine> overview_of(const Summary& summary) {
  constexpr std::size_t most_bytes = 260;
  std::vector<Finding> failing = bugs_of(summary);
  std::erase_if(failing, [&](const Finding& bug) { return !fails_the_run(summary, bug); });
  std::vector<OverviewLine> lines;
  if (!failing.empty()) {
    const Finding& first = failing.front();
    lines.push_back(
        {"Wrong",
         fmt::format("In {}, {}.{}", first.target, abridged(first.failure.message, most_bytes),
                     failing.size() > 1
                         ? fmt::format(" That is the first of {} findings.", failing.size())
                         : "")});
    if (const std::string where = likeliest_place(summary, first); !where.empty())
      lines.push_back({"Where", where});
  }
  lines.push_back({"Tested", amount_tested(summary)});
  if (summary.has_baseline() && !why_untested(summary))
    lines.push_back({"I/O", profile_sentence(summary)});
  add_next_step(summary, failing, lines);
  return lines;
}

std::string overview_text(const Summary& summary) {
  const std::string indent(std::size("Untested:"), ' ');
  std::string text;
  for (const auto& [topic, answer, is_a_command] : overview_of(summary)) {
    text += fmt::format("{:<{}}", topic.empty() ? "" : topic + ":", indent.size()) +
            (is_a_command ? answer + "\n" : wrapped(answer, indent).substr(indent.size()));
  }
  return text;
}

}  // namespace streamcheck
