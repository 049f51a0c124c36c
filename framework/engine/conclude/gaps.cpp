#include "framework/engine/conclude/gaps.h"

#include <fmt/core.h>

#include "framework/engine/conclude/bugs.h"
#include "framework/engine/conclude/patch_coverage.h"
#include "framework/engine/conclude/patch_gaps.h"
#include "framework/engine/record/stream_states.h"
#include "framework/evidence/runs.h"

namespace streamcheck {
namespace {

constexpr const char* more_cases = "Give more --time or --cases, or name fewer targets.";

class GapFinder {
 public:
  GapFinder(const Summary& summary, const TargetTally& target)
      : summary_(summary), target_(target) {}

  std::vector<Gap> find() {
    if (summary_.origin == CaseOrigin::users_command) return {};
    if (!target_.broken.cause.empty()) {
      add(target_.broken.cause, "a code path could not be tested", target_.broken.remedy);
    } else if (!target_.skipped.empty()) {
      if (target_.baseline_streams) add_missing_stream();
      if (summary_.origin == CaseOrigin::saved)
        add("its saved cases were skipped: " + target_.skipped, "saved cases were skipped",
            "Give --pg an install that can run them.");
    } else if (summary_.patch) {
      if (target_.baseline_streams && target_.streamed == 0) add_missing_stream();
      // Its example would have shown that it is far from the patch.
      if (target_.cases == 0 && (summary_.patch->may_be_anywhere || !target_.sides_chosen))
        add_for_more_cases("no case was run", "no case was run");
    } else if (target_.cases == 0) {
      add_for_more_cases("no case was run", "no case was run");
    } else if (target_.is_recorded) {
      if (target_.faulted_runs == 0 && target_.reached > 0 && summary_.origin != CaseOrigin::saved)
        add_for_more_cases("no fault fired", "no fault fired in a test's statement");
    } else {
      find_for_cases();
    }
    return std::move(gaps_);
  }

 private:
  void add(const std::string& what, const std::string& cause, const std::string& remedy) {
    gaps_.push_back({target_.name, what, cause, remedy});
  }

  void add_for_more_cases(const std::string& what, const std::string& cause,
                          const std::string& remedy = more_cases) {
    gaps_.push_back({target_.name, what, cause, remedy, "", true});
  }

  void add_missing_stream() {
    const char* what = target_.baseline_streams
                           ? "the baseline streams the path, and this build does not"
                           : "no stream was opened for the path on either side";
    add(what, what,
        target_.baseline_streams
            ? "Check that your patch keeps the stream, and that --pg and --baseline are not "
              "swapped."
            : "Name the targets that your patch streams, or leave out --baseline to try a bundled "
              "implementation.");
  }

  void find_for_cases() {
    if (target_.reached == 0 && !target_.baseline_streams) {
      add_for_more_cases("no case reached the code path", "no case reached the code path",
                         summary_.origin == CaseOrigin::saved
                             ? "Check that the case has rows to read, and fits its pool."
                             : more_cases);
    } else if (target_.streamed == 0) {
      add_missing_stream();
    }
    if (summary_.origin == CaseOrigin::saved) return;
    const bool has_every_fault = find_missing_faults();
    // Otherwise those gaps are the cause.
    if (target_.streamed > 0) find_unjudged_properties(has_every_fault);
    find_missing_meetings();
    for (const std::string& event : target_.due_events) {
      if (!target_.events.contains(event))
        add_for_more_cases("the event " + event + " never happened", "an event never happened");
    }
    for (const auto& [state, cases] : target_.states) {
      if (cases == 0 && target_.streamed > 0 && target_.due_states.contains(state))
        add_for_more_cases("the state " + state + " never came up", "a rare state never came up");
    }
  }

  bool find_missing_faults() {
    const std::size_t before = gaps_.size();
    for (const std::string& method : summary_.io_methods) {
      const auto fired = target_.faults_fired.find(method);
      if (fired == target_.faults_fired.end()) {
        add_for_more_cases("no case was run under " + method, "an I/O method had no case");
        continue;
      }
      for (const std::string& kind : kinds_of_reads()) {
        const bool is_left_out =
            method == "io_uring" && summary_.faults_left_out_under_io_uring.contains(kind);
        if (fired->second.contains(kind) || is_left_out) continue;
        add_for_more_cases(fmt::format("{} never fired under {}", kind, method),
                           "a kind of fault never fired");
      }
    }
    return gaps_.size() == before;
  }

  void find_missing_meetings() {
    for (const std::string& method : summary_.io_methods) {
      if (target_.why_no_meeting.empty() && target_.faults_fired.contains(method) &&
          !target_.meetings.contains(method))
        add_for_more_cases("no backend met another's read under " + method, "backends never met");
    }
  }

  void find_unjudged_properties(bool has_every_fault) {
    for (const std::string& property : target_.due_properties) {
      const auto counts = target_.judged.find(property);
      if (counts == target_.judged.end() || counts->second.held + counts->second.violated > 0)
        continue;
      const bool needs_faults = property == "errors-surface" || property == "short-reads-invisible";
      if (needs_faults && !has_every_fault) continue;
      const Counts& reasons = counts->second.reasons;
      const auto usual = std::ranges::max_element(reasons, {}, &Counts::value_type::second);
      add_for_more_cases(
          fmt::format("{} was never checked: {}", property,
                      usual != reasons.end() ? usual->first : "it did not apply"),
          "a check had nothing to check",
          "Give more --time or --cases. If the gap stays, remove the reason that it names.");
    }
  }

  const Summary& summary_;
  const TargetTally& target_;
  std::vector<Gap> gaps_;
};

// What follows a colon is a reason or a file's name, which changes from run to run.
std::vector<Gap> with_keys(std::vector<Gap> gaps) {
  for (Gap& gap : gaps) {
    if (gap.key.empty()) {
      gap.key = fmt::format("untried/{}/{}", gap.target,
                            stable_title(gap.what.substr(0, gap.what.find(':'))));
    }
  }
  return gaps;
}

std::vector<Gap> by_waiver(bool are_waived, std::vector<Gap> gaps, const Summary& summary) {
  gaps = with_keys(std::move(gaps));
  std::erase_if(gaps, [&](const Gap& gap) {
    return (std::ranges::count(summary.waivers, gap.key, &Waiver::signature) > 0) != are_waived;
  });
  return gaps;
}

// These cost too much to be tried on every target under every I/O method.
std::vector<Gap> gaps_of_the_whole_search(const Summary& summary) {
  TargetTally total;
  for (const TargetTally& target : summary.targets) total += target;
  std::vector<Gap> gaps;
  for (const std::string& kind : total.due_faults) {
    const auto has_it = [&](const auto& method) { return method.second.contains(kind); };
    if (std::ranges::none_of(total.faults_fired, has_it))
      gaps.push_back({"faults", kind + " never fired", "a kind of fault never fired", more_cases});
  }
  const auto is_of_the_api = [](const TargetTally& target) {
    return target.name == "stream-api" && target.cases > 0;
  };
  if (std::ranges::none_of(summary.targets, is_of_the_api) ||
      std::ranges::count(summary.io_methods, "worker") == 0)
    return gaps;
  for (const StreamState shortage : shortages) {
    const char* state = stream_state_names.at(static_cast<std::size_t>(shortage));
    const auto has_it = [&](const auto& counts) { return counts.second.contains(state); };
    if (std::ranges::none_of(total.stream_states, has_it))
      gaps.push_back({"shortages", fmt::format("the state {} never came up", state),
                      "a rare state never came up", more_cases});
  }
  return gaps;
}

std::vector<Gap> all_gaps_of(const Summary& summary) {
  std::vector<Gap> gaps;
  for (const TargetTally& target : summary.targets) gaps += GapFinder(summary, target).find();
  for (const Finding& finding : unstable_of(summary)) {
    gaps.push_back(
        {finding.target,
         fmt::format("{} (saved as {})", finding.failure.message, finding.file.filename().string()),
         "a failure came once and not again",
         "It may depend on timing. `streamcheck replay` tries its case ten more times.",
         finding.failure.signature});
  }
  if (summary.patch) gaps += patch_gaps(summary);
  if (!summary.patch && summary.origin == CaseOrigin::generated)
    gaps += gaps_of_the_whole_search(summary);
  return gaps + summary.other_gaps;
}

}  // namespace

std::vector<Gap> gaps_of(const Summary& summary, const TargetTally& target) {
  return by_waiver(false, GapFinder(summary, target).find(), summary);
}

std::vector<Gap> gaps_of(const Summary& summary) {
  return by_waiver(false, all_gaps_of(summary), summary);
}

std::vector<Gap> waived_gaps_of(const Summary& summary) {
  return by_waiver(true, all_gaps_of(summary), summary);
}

std::vector<std::string> unmatched_waivers(const Summary& summary) {
  std::vector<std::string> unmatched = waivers_of_no_finding(summary);
  for (const Gap& gap : waived_gaps_of(summary)) std::erase(unmatched, gap.key);
  return unmatched;
}

std::vector<std::string> states_never_reached(const TargetTally& target) {
  if (target.cases == 0) return {};
  std::vector<std::string> missed;
  for (const auto& [state, count] : target.states) {
    if (count == 0) missed.push_back(state);
  }
  for (const char* state : stream_state_names) {
    const auto has_it = [&](const auto& method_and_counts) {
      return method_and_counts.second.contains(state);
    };
    if (std::ranges::none_of(target.stream_states, has_it)) missed.emplace_back(state);
  }
  return missed;
}

std::optional<Problem> why_untested(const Summary& summary) {
  if (summary.interrupted) return {};
  if (summary.patch && !summary.patch->has_code()) {
    return Problem{
        "the patch changes no code that the server runs",
        "There is nothing to test in documentation, comments, tests or client programs."};
  }
  if (summary.origin == CaseOrigin::users_command) {
    if (summary.patch && patch_runs_in(summary).runs == 0) {
      return Problem{
          "no changed line ran",
          "Give a command that reaches the patch. A server that it starts is watched only if it "
          "runs the very `postgres` of --pg, as under `make installcheck` and not `make check`."};
    }
    if (summary.cases() > 0 || summary.patch) return {};
    return Problem{"the command opened no stream",
                   "Give a command that queries the server in PGHOST."};
  }
  if (summary.tests && !summary.patch && summary.tests->targets.empty()) {
    return Problem{
        "no statement of the tests could be made a target",
        "Check that psql can run them, and that one reads a table of theirs through a stream."};
  }
  const bool are_all_skipped = std::ranges::none_of(
      summary.targets, [](const TargetTally& target) { return target.skipped.empty(); });
  for (const TargetTally& target : summary.targets) {
    if (!target.skipped.empty() && (target.is_named || are_all_skipped)) {
      return Problem{fmt::format("{} is skipped: {}", target.name, target.skipped),
                     "Choose another target, or another install with --pg."};
    }
    if (target.is_named && target.cases == 0 && summary.cases() > 0)
      return Problem{"no case of " + target.name + " was run", more_cases};
  }
  if (summary.cases() == 0) {
    return Problem{
        "no case was run" + std::string(summary.corpus_cases > 0 ? " but the corpus's" : ""),
        "Give --cases 1 or more. `streamcheck replay` runs saved cases alone."};
  }
  if (!summary.patch || patch_runs_in(summary).runs > 0) return {};
  if (summary.patch->points_of_lines.empty()) {
    return Problem{
        "no changed line can be watched in this build",
        summary.patch->unwatched.empty() ? "Build with -O0 and assertions." : "The gaps say why."};
  }
  return Problem{"no changed line ran", way_to_reach_the_patch(summary)};
}

Conclusion conclusion_of(const Summary& summary) {
  if (has_failed(summary) || summary.command_status.value_or(0) != 0) return Conclusion::fail;
  if (why_untested(summary)) return Conclusion::untested;
  return summary.interrupted || !summary.problems.empty() || !gaps_of(summary).empty()
             ? Conclusion::incomplete
             : Conclusion::pass;
}

const char* name_of(Conclusion conclusion) {
  return std::array{"pass", "incomplete", "untested", "fail"}.at(static_cast<int>(conclusion));
}

}  // namespace streamcheck
