#include "framework/report/mail.h"

#include <fmt/format.h>

#include <regex>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/gaps.h"
#include "framework/engine/conclude/patch_coverage.h"
#include "framework/report/patch_report.h"
#include "framework/report/profile_report.h"
#include "framework/report/text.h"
#include "framework/report/where_report.h"
#include "framework/report/wording.h"
#include "framework/server/symbols.h"

namespace streamcheck {
namespace {

std::string mail_paragraph(const std::string& text) {
  return "\n" + wrapped(text, "", mail_columns);
}

std::string item(const std::string& text) {
  return "-" + wrapped(text, "  ", mail_columns).substr(1);
}

std::string section(const std::string& heading, const std::string& items) {
  return items.empty() ? "" : "\n" + heading + ":\n\n" + items;
}

template <typename Names>
std::string list_in_words(const Names& names) {
  std::string text = fmt::format("{}", fmt::join(names, ", "));
  return names.size() > 1 ? text.replace(text.rfind(", "), 2, " and ") : text;
}

std::string paths_text(const std::vector<std::string>& names) {
  constexpr std::size_t most_named = 8;
  return names.empty() || names.size() > most_named ? counted(std::ssize(names), "code path")
                                                    : list_in_words(names);
}

// A server's messages and a test's SQL may name files of this machine.
std::string without_local_paths(const std::string& text) {
  static const std::regex path(R"(((?:^|[\s"'(=]))((/[\w.+-]+)(?:/[\w.+@-]+)+))");
  std::string result;
  auto rest = text.begin();
  for (std::sregex_iterator found(text.begin(), text.end(), path), end; found != end; ++found) {
    std::error_code unreadable;
    if (!std::filesystem::is_directory(found->str(3), unreadable)) continue;
    result.append(rest, (*found)[2].first).append(path_in_the_tree(found->str(2)));
    rest = (*found)[2].second;
  }
  return result.append(rest, text.end());
}

std::string build_in_words(const BuildName& build) {
  return fmt::format("PostgreSQL {}{}, {} assertions", build.version,
                     build.commit.empty() ? "" : " at commit " + build.commit,
                     build.has_assertions ? "with" : "without");
}

std::string opening_of(const Summary& summary, Number problems) {
  std::vector<std::string> diffs;
  for (const std::filesystem::path diff : summary.patch ? summary.patch->diffs : diffs)
    diffs.push_back(diff == "standard input" ? "the patch" : diff.filename().string());
  const char* against =
      summary.has_baseline() && !summary.strict ? " that the baseline does not have" : "";
  const std::optional<Problem> untested = why_untested(summary);
  const std::string result =
      problems > 0 ? fmt::format("It found {}{}.", counted(problems, "problem"), against)
      : untested   ? fmt::format("It could not test it: {}.", untested->cause)
      : summary.interrupted
          ? "It was interrupted, and had found no problem until then."
          : fmt::format("It found no {}problem{}.", *against == '\0' ? "new " : "", against);
  std::string text = wrapped(
      fmt::format("I ran streamcheck on {}. It runs the same statements {}, injects faults such as "
                  "short reads, EIO and cancels, and compares what happens. {}",
                  diffs.empty() ? "a build of PostgreSQL" : list_in_words(diffs),
                  summary.has_baseline() ? "on two builds" : "with and without read streams",
                  result),
      "", mail_columns);
  text += "\n" + item("The tested build is " + build_in_words(summary.server) +
                      (summary.patch ? ", and has the patch." : "."));
  if (summary.has_baseline())
    text += item("The baseline is " + build_in_words(summary.baseline) + ".");
  for (const auto& [name, value] : summary.settings)
    text += item(fmt::format("The servers ran with {}={}.", name, value));
  return text;
}

std::string problem_in_words(const Summary& summary, const Finding& bug, Number number) {
  std::string text = mail_paragraph(fmt::format("Problem {}: {}.", number, bug.failure.message));
  if (!bug.where.backtrace.empty()) text += "\n" + backtrace_text(summary, bug, "    ");
  if (!bug.where.places.empty())
    text += mail_paragraph(fmt::format("{}", fmt::join(place_sentences(summary, bug), " ")));
  if (!bug.statement.empty())
    return text + section("The statement was", "    " + bug.statement + "\n");
  const auto is_bundled = [&](const TargetTally& target) {
    return target.name == bug.target && target.sides.streamified_by == StreamifiedBy::bundled;
  };
  return text + bug.recipe +
         (std::ranges::any_of(summary.targets, is_bundled)
              ? mail_paragraph("The server has no stream here, so streamcheck used one of its own.")
              : "");
}

// Under a patch, a run that executed no changed line says nothing, and is left out.
std::string what_was_tested(const Summary& summary) {
  PatchRuns runs = summary.patch ? patch_runs_in(summary) : PatchRuns{};
  std::vector<std::string> names;
  for (const TargetTally& target : summary.targets) {
    if ((summary.patch ? target.patch_runs.runs : target.cases) == 0) continue;
    if (!target.is_recorded) names.push_back(target.name);
    if (summary.patch) continue;
    runs += {target.runs, target.faulted_runs, concurrent_cases(target)};
    for (const auto& [method, fired] : target.faults_fired) {
      runs.io_methods.insert(method);
      for (const auto& [kind, count] : fired) runs.faults.insert(kind);
    }
  }
  std::string text = summary.patch ? item(lines_sentence(summary)) : "";
  if (runs.runs == 0) return text;
  std::vector<std::string> sources;
  if (!names.empty()) sources.push_back("generated tests of " + paths_text(names));
  if (summary.tests && !summary.tests->targets.empty())
    sources.push_back(counted(std::ssize(summary.tests->targets), "statement") +
                      " of the regression tests");
  text += item(fmt::format("It made {}{} in {:.0f} s, under io_method {}. They came from {}.",
                           counted(runs.runs, "run"),
                           summary.patch ? " that reached those lines" : "", summary.seconds,
                           list_in_words(runs.io_methods), fmt::join(sources, ", and from ")));
  text += item(runs.faulted_runs == 0 ? "None of them had an injected fault."
                                      : fmt::format("{} of them had injected faults: {}.",
                                                    runs.faulted_runs, list_in_words(runs.faults)));
  if (runs.meetings > 0)
    text += item(fmt::format(
        "In {} of them, a backend needed a block that another was still reading.", runs.meetings));
  if (!summary.breakages) return text;
  const BreakageCounts counts = breakage_counts(summary);
  return text + item(fmt::format("{} of {} slips made on purpose in those lines were noticed.",
                                 counts.noticed, counts.tried));
}

std::string what_was_not_tested(const Summary& summary) {
  constexpr std::size_t most_listed = 4;
  std::string text;
  for (const GapGroup& group : grouped_gaps(summary)) {
    std::vector<std::string> paths;
    for (const Gap& gap : group.gaps) {
      if (std::ranges::count(summary.targets, gap.target, &TargetTally::name) == 0) {
        text += item(as_a_sentence(gap.what));
      } else if (group.gaps.size() <= most_listed) {
        text += item(fmt::format("In {}, {}.", gap.target, gap.what));
      } else if (std::ranges::count(paths, gap.target) == 0) {
        paths.push_back(gap.target);
      }
    }
    if (!paths.empty()) text += item(fmt::format("In {}, {}.", list_in_words(paths), group.cause));
  }
  for (const char* method : {"sync", "worker", "io_uring"}) {
    if (!summary.io_methods.empty() && std::ranges::count(summary.io_methods, method) == 0)
      text += item(fmt::format("Nothing ran under io_method {}.", method));
  }
  if (!summary.tests) return text;
  for (const auto& [reason, names] : summary.tests->without_baseline)
    text += item(fmt::format("For {} of the regression tests: {}.",
                             counted(std::ssize(names), "statement"), reason));
  return text;
}

}  // namespace

std::string mail_summary(const Summary& summary) {
  std::string problems;
  Number problem_count = 0;
  Number known = 0;
  std::map<std::string, std::string> items;
  for (const Finding& bug : bugs_of(summary)) {
    const std::string label = label_of(summary, bug);
    const Waiver* waiver = waiver_of(summary, bug);
    if (label == "FAIL") problems += problem_in_words(summary, bug, ++problem_count);
    if (label == "KNOWN") ++known;
    items[label] += item(
        as_a_sentence(bug.known ? bug.known->cause
                                : fmt::format("in {}, {}", bug.target, bug.failure.message)) +
        (waiver != nullptr && !waiver->reason.empty() ? " The reason: " + waiver->reason : ""));
  }
  return without_local_paths(
      opening_of(summary, problem_count) + problems +
      section("The baseline has these problems, and the tested build does not", items["FIXED"]) +
      section("Both builds have these problems", items["UNCHANGED"]) +
      section("I have accepted these differences", items["WAIVED"]) +
      section("What was tested", what_was_tested(summary)) +
      section("How the I/O changed", profile_text(summary)) +
      section("What was not tested", what_was_not_tested(summary)) +
      (known == 0 ? ""
                  : mail_paragraph(fmt::format(
                        "The run also met {} that PostgreSQL was already known to have.",
                        counted(known, "bug")))));
}

}  // namespace streamcheck
