#include "framework/report/patch_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "framework/engine/conclude/patch_coverage.h"
#include "framework/report/markup.h"
#include "framework/report/text.h"
#include "framework/report/wording.h"
#include "framework/system/unicode.h"

namespace streamcheck {
namespace {

using Json = nlohmann::ordered_json;

Number all_runs_in(const Summary& summary) {
  Number runs = 0;
  for (const TargetTally& target : summary.targets) runs += target.runs;
  return runs;
}

std::string runs_sentence(const Summary& summary) {
  Number errors = 0;
  for (const FileCoverage& file : patch_coverage(summary)) errors += std::ssize(file.cannot_happen);
  return fmt::format("A changed line ran in {} of {}.", patch_runs_in(summary).runs,
                     counted(all_runs_in(summary), "run")) +
         (errors == 0
              ? ""
              : fmt::format(
                    " Not counted: {} of elog(ERROR) and reports of corruption that never ran.",
                    counted(errors, "line")));
}

std::string breakage_sentence(const Summary& summary, const BreakageCounts& counts) {
  return fmt::format(
      "Slips made on purpose: {} of {} noticed. Not tried: {} for want of time, {} in code that "
      "never ran, {} "
      "in assertions and the like.",
      counts.noticed, counts.tried, counts.not_tried, counts.never_ran,
      summary.patch->breakages_set_aside);
}

std::string unnoticed_change(const Summary& summary, std::size_t index) {
  const Breakage& breakage = summary.patch->breakages[index];
  const BreakageResult& result = summary.breakages->at(index);
  const std::string lost = breakage.lost_line != 0 && breakage.lost_line != breakage.line
                               ? fmt::format(" (never on to line {})", breakage.lost_line)
                               : "";
  return fmt::format("{}{} in {}(), unnoticed in {} run(s){}", breakage.change, lost,
                     breakage.function, result.runs,
                     result.diverts_a_case ? "" : "; no case went the other way");
}

std::string unnoticed_text(const Summary& summary, const BreakageCounts& counts) {
  constexpr std::size_t most_bytes = 90;
  std::string text;
  std::string last_place;
  for (const std::size_t index : counts.unnoticed) {
    const Breakage& breakage = summary.patch->breakages[index];
    const std::string place = fmt::format("{}:{}", breakage.path, breakage.line);
    if (place != std::exchange(last_place, place))
      text += "UNNOTICED " + place + "\n" + wrapped(abridged(breakage.text, most_bytes), "  ");
    text += wrapped(unnoticed_change(summary, index), "    ");
  }
  return text;
}

std::string annotated_lines(const FileCoverage& coverage, const Summary& summary,
                            const BreakageCounts& counts) {
  constexpr std::array classes{"context",   "no-code", "no-code",        "unnoticed",
                               "never-ran", "ran",     "ran-after-fault"};
  constexpr std::array labels{"",          "",    "should not happen", "cannot be watched",
                              "never ran", "ran", "ran after a fault"};
  const PatchedFile& file = *coverage.file;
  std::string rows;
  for (std::size_t index = 0; index < file.lines.size(); ++index) {
    const PatchLine& line = file.lines[index];
    const auto state = static_cast<std::size_t>(coverage.states[index]);
    if (index > 0 && line.number > file.lines[index - 1].number + 1)
      rows += "<tr class=\"context\"><td>&#8942;<td><td><td></td>\n";
    rows += fmt::format("<tr class=\"{}\"><td>{}<td>{}<td>{}<td>{}</td>\n", classes.at(state),
                        line.is_removed ? "" : std::to_string(line.number), labels.at(state),
                        line.is_removed   ? "-"
                        : line.is_changed ? "+"
                                          : "",
                        escaped(line.text));
    for (const std::size_t unnoticed : counts.unnoticed) {
      const Breakage& breakage = summary.patch->breakages[unnoticed];
      if (breakage.line == line.number && !line.is_removed && breakage.path == file.path)
        rows += fmt::format("<tr class=\"unnoticed\"><td><td><td><td>{}</td>\n",
                            escaped(unnoticed_change(summary, unnoticed)));
    }
  }
  return rows;
}

Json breakages_json(const Summary& summary) {
  const BreakageCounts counts = breakage_counts(summary);
  Json unnoticed = Json::array();
  for (const std::size_t index : counts.unnoticed) {
    const Breakage& breakage = summary.patch->breakages[index];
    unnoticed.push_back({{"path", breakage.path},
                         {"line", breakage.line},
                         {"change", breakage.change},
                         {"function", breakage.function},
                         {"lost_line", breakage.lost_line != 0 ? Json(breakage.lost_line) : Json()},
                         {"diverts_a_case", summary.breakages->at(index).diverts_a_case},
                         {"runs", summary.breakages->at(index).runs}});
  }
  return {{"tried", counts.tried},         {"noticed", counts.noticed},
          {"unnoticed", unnoticed},        {"not_tried", counts.not_tried},
          {"never_ran", counts.never_ran}, {"set_aside", summary.patch->breakages_set_aside}};
}

}  // namespace

std::string lines_sentence(const Summary& summary) {
  FileCoverage lines{};
  for (const FileCoverage& file : patch_coverage(summary)) {
    lines.changed += file.changed;
    lines.ran += file.ran;
    lines.ran_after_fault += file.ran_after_fault;
  }
  return fmt::format("{} of the patch's {} with code ran, {} of them also after an injected fault.",
                     lines.ran, counted(lines.changed, "changed line"), lines.ran_after_fault);
}

std::string patch_text(const Summary& summary) {
  std::vector<TextRow> rows{{"", "lines", "", "after", ""},
                            {"patched file", "changed", "ran", "a fault", "never ran"}};
  constexpr std::size_t most_rows = 12;
  std::vector<FileCoverage> files = patch_coverage(summary);
  FileCoverage rest{};
  std::size_t folded_files = 0;
  if (!summary.is_verbose && files.size() > most_rows) {
    std::ranges::sort(files, std::greater(), &FileCoverage::changed);
    for (; files.size() >= most_rows; files.pop_back(), ++folded_files) {
      rest.changed += files.back().changed;
      rest.ran += files.back().ran;
      rest.ran_after_fault += files.back().ran_after_fault;
      rest.never_ran += files.back().never_ran;
    }
    files.push_back(rest);
  }
  for (const FileCoverage& file : files) {
    rows.push_back(
        {file.file != nullptr ? file.file->path : fmt::format("{} more files", folded_files),
         std::to_string(file.changed), std::to_string(file.ran),
         std::to_string(file.ran_after_fault), std::to_string(file.never_ran.size())});
  }
  std::string text = summary.patch->files.empty()
                         ? ""
                         : text_table(rows, "lrrrr") + wrapped(runs_sentence(summary), "");
  if (!summary.breakages) return text;
  const BreakageCounts counts = breakage_counts(summary);
  return text + "\n" + unnoticed_text(summary, counts) +
         wrapped(breakage_sentence(summary, counts), "");
}

std::string patch_html(const Summary& summary) {
  constexpr std::size_t most_unfolded = 5;
  const BreakageCounts counts = summary.breakages ? breakage_counts(summary) : BreakageCounts{};
  std::string text = summary.breakages ? "<p>" + breakage_sentence(summary, counts) : "";
  std::vector<FileCoverage> files = patch_coverage(summary);
  std::ranges::sort(files, std::greater(), &FileCoverage::changed);
  for (const FileCoverage& file : files) {
    text += fmt::format(
        "<details{}><summary><code>{}</code>: {} of {} changed lines ran, {} after a "
        "fault</summary><div class=\"scrolls\"><table class=\"diff\">{}</table></div></details>\n",
        &file < files.data() + std::min(most_unfolded, files.size()) && file.changed > 0 ? " open"
                                                                                         : "",
        escaped(file.file->path), file.ran, file.changed, file.ran_after_fault,
        annotated_lines(file, summary, counts));
  }
  return text;
}

Json patch_json(const Summary& summary) {
  const PatchRuns runs = patch_runs_in(summary);
  Json report{{"diffs", summary.patch->diffs},
              {"files", Json::array()},
              {"functions", Json::array()},
              {"targets", targets_at_the_patch(summary)},
              {"runs", runs.runs},
              {"share_of_runs", static_cast<double>(runs.runs) /
                                    static_cast<double>(std::max<Number>(1, all_runs_in(summary)))},
              {"first_reached_seconds",
               summary.first_reached_seconds ? Json(*summary.first_reached_seconds) : Json()},
              {"faulted_runs", runs.faulted_runs},
              {"io_methods", runs.io_methods},
              {"faults", runs.faults}};
  for (const FileCoverage& file : patch_coverage(summary)) {
    report["files"].push_back({{"path", file.file->path},
                               {"changed", file.changed},
                               {"ran", file.ran},
                               {"ran_after_fault", file.ran_after_fault},
                               {"never_ran", file.never_ran},
                               {"cannot_happen", file.cannot_happen},
                               {"unplaced", file.unplaced}});
  }
  const PointsRun run = points_run_in(summary);
  for (const PatchedFunction& function : summary.patch->functions) {
    report["functions"].push_back({{"path", function.path},
                                   {"name", function.name},
                                   {"entered", was_entered(function, run)}});
  }
  if (summary.breakages) report["mutants"] = breakages_json(summary);
  return report;
}

}  // namespace streamcheck
