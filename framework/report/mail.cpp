#include "framework/report/mail.h"

#include <fmt/format.h>

#include <regex>

#include "faults/kinds.h"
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

std::string faults_in_words(const std::set<std::string>& names) {
  std::vector<std::string> words;
  for (const faults::KindRow& kind : faults::kinds) {
    if (names.contains(kind.name)) words.emplace_back(kind.plural);
  }
  return list_in_words(words);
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
      fmt::format(
          "I ran streamcheck on {}. That tool runs the same statements {}, injects faults such as "
          "short reads, EIO and cancels, and compares what happens. {}",
          diffs.empty() ? "a build of PostgreSQL" : list_in_words(diffs),
          summary.has_baseline() ? "on two builds" : "with and without read streams", result),
      "", mail_columns);
  const std::string tested = build_in_words(summary.server);
  if (summary.patch && summary.has_baseline() && tested == build_in_words(summary.baseline)) {
    text += "\n" + item("Both builds are " + tested +
                        ". The tested build has the patch, and the baseline does not.");
  } else {
    text += "\n" +
            item("The tested build is " + tested + (summary.patch ? ", and has the patch." : "."));
    if (summary.has_baseline())
      text += item("The baseline is " + build_in_words(summary.baseline) + ".");
  }
  if (summary.patch && !summary.patch->extension.empty())
    text += item("The patch is for the extension " + summary.patch->extension + ".");
  for (const auto& [name, value] : summary.settings)
    text += item(fmt::format("The servers ran with {}={}.", name, value));
  return text;
}

// Where a stream was begun says too little, since many bugs share that.
std::optional<std::size_t> first_with_the_same_cause(const Summary& summary, const Finding& bug,
                                                     const std::vector<Finding>& earlier) {
  const std::vector<std::string> places = place_sentences(summary, bug);
  if (bug.where.places.empty() || bug.where.places.front().what.ends_with("begun") ||
      !bug.where.backtrace.empty())
    return {};
  for (std::size_t index = 0; index < earlier.size(); ++index) {
    if (place_sentences(summary, earlier[index]) == places) return index;
  }
  return {};
}

std::string problem_in_words(const Summary& summary, const Finding& bug,
                             const std::vector<Finding>& earlier) {
  std::string text =
      mail_paragraph(fmt::format("Problem {}: {}.", earlier.size() + 1, bug.failure.message));
  const std::vector<std::string> places = place_sentences(summary, bug);
  if (const auto alike = first_with_the_same_cause(summary, bug, earlier)) {
    return text + mail_paragraph(fmt::format("It shows at the same place as problem {}, and may be "
                                             "the same bug, so its example is left out.",
                                             *alike + 1));
  }
  if (!bug.where.backtrace.empty()) text += "\n" + backtrace_text(summary, bug, "    ");
  if (!places.empty()) text += mail_paragraph(fmt::format("{}", fmt::join(places, " ")));
  text += bug.statement.empty() ? bug.recipe.text
                                : section("The statement was", "    " + bug.statement + "\n");
  std::vector<std::string> remarks;
  if (bug.where.follows_random_numbers)
    remarks.emplace_back(
        "The server draws random numbers here. streamcheck gives both builds the same ones, and "
        "SQL cannot, so by hand the exact values may vary on either build.");
  if (bug.is_partly_shrunk) remarks.emplace_back("The example may be larger than it need be.");
  for (const Failure& other : bug.also) {
    if (other.property != "same-result" && other.property != "expected-result")
      remarks.push_back("Also, " + other.message + ".");
  }
  if (!bug.recipe.definitions.empty())
    remarks.emplace_back("The functions that it needs are at the end of this mail.");
  if (!remarks.empty()) text += mail_paragraph(fmt::format("{}", fmt::join(remarks, " ")));
  const auto is_bundled = [&](const TargetTally& target) {
    return target.name == bug.target && target.sides.streamified_by == StreamifiedBy::bundled;
  };
  return text +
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
  text +=
      item(runs.faulted_runs == 0 ? "None of those runs had an injected fault."
                                  : fmt::format("{} of those runs had injected faults: {}.",
                                                runs.faulted_runs, faults_in_words(runs.faults)));
  if (runs.meetings > 0)
    text += item(
        fmt::format("In {} of those runs, a backend needed a block that another was still reading.",
                    runs.meetings));
  if (!summary.breakages) return text;
  const BreakageCounts counts = breakage_counts(summary);
  return text + item(fmt::format("{} of {} slips made on purpose in those lines were noticed.",
                                 counts.noticed, counts.tried));
}

std::string io_in_words(const Summary& summary) {
  if (!summary.has_baseline() || why_untested(summary)) return "";
  return item(profile_sentence(summary)) +
         (has_the_profile_changed(summary) ? "\n" + profile_text(summary) : "");
}

std::string what_was_not_tested(const Summary& summary) {
  constexpr std::size_t most_listed = 4;
  std::string text;
  std::set<std::string> untried_faults;
  for (const GapGroup& group : grouped_gaps(summary)) {
    std::vector<std::string> paths;
    for (const Gap& gap : group.gaps) {
      const std::string last_word = gap.key.substr(gap.key.rfind('/') + 1);
      if (gap.key.starts_with("untried/patch/") && !faults_in_words({last_word}).empty()) {
        untried_faults.insert(last_word);
      } else if (std::ranges::count(summary.targets, gap.target, &TargetTally::name) == 0) {
        text += item(as_a_sentence(gap.what));
      } else if (group.gaps.size() <= most_listed) {
        text += item(fmt::format("In {}, {}.", gap.target, gap.what));
      } else if (std::ranges::count(paths, gap.target) == 0) {
        paths.push_back(gap.target);
      }
    }
    if (!paths.empty()) text += item(fmt::format("In {}, {}.", list_in_words(paths), group.cause));
  }
  if (!untried_faults.empty())
    text += item("These faults were never tried on the patch: " + faults_in_words(untried_faults) +
                 ".");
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
  std::vector<Finding> told;
  std::string definitions;
  std::map<std::string, std::string> items;
  for (const Finding& bug : bugs_of(summary)) {
    const std::string label = label_of(summary, bug);
    const Waiver* waiver = waiver_of(summary, bug);
    if (label == "FAIL") {
      problems += problem_in_words(summary, bug, told);
      told.push_back(bug);
      for (const std::string& definition : bug.recipe.definitions)
        definitions += definitions.find(definition) == std::string::npos ? definition : "";
    }
    items[label] += item(
        as_a_sentence(bug.known ? bug.known->cause
                                : fmt::format("in {}, {}", bug.target, bug.failure.message)) +
        (waiver != nullptr && !waiver->reason.empty() ? " The reason: " + waiver->reason : ""));
  }
  return without_local_paths(
      opening_of(summary, std::ssize(told)) + problems +
      section("The baseline has these problems, and the tested build does not", items["FIXED"]) +
      section("Both builds have these problems", items["UNCHANGED"]) +
      section("I have accepted these differences", items["WAIVED"]) +
      section("What was tested", what_was_tested(summary)) +
      section("How the I/O changed", io_in_words(summary)) +
      section("What was not tested", what_was_not_tested(summary)) +
      section("The examples need these functions", definitions));
}

}  // namespace streamcheck
