#include "framework/engine/conclude/bugs.h"

namespace streamcheck {
namespace {

// A second connection may come as an event or as an actor.
bool is_the_same_through_an_actor(const Finding& by_event, const Finding& by_actor) {
  const std::string opening = by_event.target + "/expected-result/";
  return !by_event.smallest.events.empty() && by_event.failure.signature.starts_with(opening) &&
         by_actor.failure.signature ==
             by_event.target + "/any-schedule/" + by_event.failure.signature.substr(opening.size());
}

bool is_one_bug(const Finding& one, const Finding& other) {
  if (one.failure.fixed != other.failure.fixed) return false;
  if (one.known || other.known) {
    const auto is_surely_new = [](const Failure& failure) {
      return !failure.shared && !failure.follows_look_ahead;
    };
    return one.known && other.known && one.known->cause == other.known->cause &&
           !(is_surely_new(one.failure) && other.failure.shared) &&
           !(is_surely_new(other.failure) && one.failure.shared);
  }
  // Under `exec` there is no case.
  if (one.failure.shared != other.failure.shared || one.smallest.target.empty()) return false;
  if (is_the_same_through_an_actor(one, other) || is_the_same_through_an_actor(other, one))
    return true;
  if (one.echoes.contains(other.failure.signature) || other.echoes.contains(one.failure.signature))
    return true;
  if (one.signatures_shown.empty() || other.signatures_shown.empty())
    return one.smallest == other.smallest;
  return one.signatures_shown.contains(other.failure.signature) &&
         other.signatures_shown.contains(one.failure.signature);
}

bool is_an_assertion(const Failure& failure) {
  return failure.signature.find("/no-crash/assert-") != std::string::npos;
}

bool may_still_be_there(const Summary& summary, const Finding& fixed) {
  if (is_an_assertion(fixed.failure) && !summary.server.has_assertions) return true;
  return std::ranges::any_of(summary.findings, [&](const Finding& other) {
    return !other.failure.fixed &&
           (other.failure.signature == fixed.failure.signature ||
            (other.known && fixed.known && other.known->cause == fixed.known->cause));
  });
}

// What a reader of the mail understands best leads.
auto rank_of(const Finding& finding) {
  const std::string& property = finding.failure.property;
  const Case& tested = finding.smallest;
  return std::pair(tested.faults.size() + tested.schedule.size() + tested.events.size(),
                   property == "no-crash"          ? 0
                   : property == "expected-result" ? 1
                   : property == "same-result"     ? 2
                                                   : 3);
}

void add_to(Finding& bug, Finding more) {
  // Where look-ahead decides which cases show a known bug, one on the baseline is enough.
  const bool is_shared = bug.failure.shared || more.failure.shared;
  const Number count = std::max(bug.count, more.count);
  if (rank_of(more) < rank_of(bug)) {
    more.also = std::move(bug.also);
    std::swap(bug, more);
  }
  std::erase_if(bug.also, [&](const Failure& other) {
    return other.signature == more.failure.signature || other.signature == bug.failure.signature;
  });
  if (more.failure.signature != bug.failure.signature) bug.also.push_back(more.failure);
  bug.failure.shared = is_shared;
  bug.count = count;
}

bool matches(const Waiver& waiver, const Finding& bug) {
  return bug.failure.signature == waiver.signature ||
         std::ranges::count(bug.also, waiver.signature, &Failure::signature) > 0 ||
         (bug.known && bug.known->has_signature(waiver.signature));
}

// One wrong result breaks several of these. Any other failure beside it may be a bug of its own.
bool are_one_symptom(const Failure& one, const Failure& other) {
  static const std::set<std::string> about_results{
      "same-result",    "expected-result", "any-schedule", "short-reads-invisible",
      "errors-surface", "no-early-end",    "read-budget",  "sees-growth"};
  return about_results.contains(one.property) && about_results.contains(other.property);
}

int major_of(const BuildName& build) {
  return parse_release(build.version).value_or(Release{}).major;
}

}  // namespace

std::vector<Finding> bugs_of(const Summary& summary) {
  std::vector<Finding> bugs;
  std::vector<std::vector<const Finding*>> members;
  for (const Finding& finding : summary.findings) {
    if (finding.failure.is_unstable) continue;
    if (finding.failure.fixed && may_still_be_there(summary, finding)) continue;
    const auto group = std::ranges::find_if(members, [&](const auto& others) {
      const auto is_the_same = [&](const Finding* other) { return is_one_bug(*other, finding); };
      return finding.known ? std::ranges::all_of(others, is_the_same)
                           : std::ranges::any_of(others, is_the_same);
    });
    if (group != members.end()) {
      add_to(bugs[group - members.begin()], finding);
      group->push_back(&finding);
    } else {
      bugs.push_back(finding);
      members.push_back({&finding});
    }
  }
  // One that its reader can run, and see in a result, goes first.
  std::stable_partition(bugs.begin(), bugs.end(), [](const Finding& bug) {
    return bug.failure.property != "same-side-effects";
  });
  std::stable_partition(bugs.begin(), bugs.end(),
                        [](const Finding& bug) { return !bug.recipe.needs_our_code; });
  std::stable_partition(bugs.begin(), bugs.end(),
                        [&](const Finding& bug) { return fails_the_run(summary, bug); });
  return bugs;
}

std::vector<Finding> unstable_of(const Summary& summary) {
  std::vector<Finding> unstable;
  std::ranges::copy_if(summary.findings, std::back_inserter(unstable), [&](const Finding& finding) {
    return finding.failure.is_unstable &&
           std::ranges::none_of(summary.findings, [&](const Finding& other) {
             return !other.failure.is_unstable && !other.failure.fixed && !other.failure.shared &&
                    other.failure.signature == finding.failure.signature;
           });
  });
  return unstable;
}

std::string change_of(const Summary& summary, const Finding& bug) {
  // An earlier release did not look for a known bug on the baseline.
  if (!summary.has_baseline() || (bug.known && summary.baseline.id.empty())) return "";
  if (bug.known && is_an_assertion(bug.failure) && !summary.baseline.has_assertions) return "";
  return bug.failure.fixed ? "fixed" : bug.failure.shared ? "unchanged" : "new";
}

std::vector<std::string> unwaived_signatures(const Summary& summary, const Finding& bug) {
  const std::vector<Failure> failures = std::vector{bug.failure} + bug.also;
  std::vector<std::string> left;
  for (const Failure& failure : failures) {
    const auto covers = [&](const Waiver& waiver) {
      const auto named = std::ranges::find(failures, waiver.signature, &Failure::signature);
      return bug.known ? matches(waiver, bug)
                       : named != failures.end() && (named->signature == failure.signature ||
                                                     are_one_symptom(*named, failure));
    };
    if (std::ranges::none_of(summary.waivers, covers)) left.push_back(failure.signature);
  }
  return left;
}

const Waiver* waiver_of(const Summary& summary, const Finding& bug) {
  if (!unwaived_signatures(summary, bug).empty()) return nullptr;
  return &*std::ranges::find_if(summary.waivers,
                                [&](const Waiver& waiver) { return matches(waiver, bug); });
}

std::set<std::string> finer_signatures(const Summary& summary, const std::string& signature) {
  std::set<std::string> finer;
  for (const Finding& finding : summary.findings) {
    if (finding.failure.signature.starts_with(signature + "-"))
      finer.insert(finding.failure.signature);
  }
  return finer;
}

std::vector<std::string> waivers_of_no_finding(const Summary& summary) {
  const std::vector<Finding> bugs = bugs_of(summary);
  std::vector<std::string> signatures;
  for (const Waiver& waiver : summary.waivers) {
    if (std::ranges::none_of(bugs, [&](const Finding& bug) { return matches(waiver, bug); }))
      signatures.push_back(waiver.signature);
  }
  return signatures;
}

// Across major versions, a known bug that the baseline lacks is no patch's doing.
bool fails_the_run(const Summary& summary, const Finding& bug) {
  if (bug.failure.fixed || bug.failure.is_unstable || waiver_of(summary, bug) != nullptr)
    return false;
  if (!bug.known) return !bug.failure.shared;
  return summary.strict || (change_of(summary, bug) == "new" &&
                            major_of(summary.server) == major_of(summary.baseline));
}

bool has_failed(const Summary& summary) {
  const std::vector<Finding> bugs = bugs_of(summary);
  return !bugs.empty() && fails_the_run(summary, bugs.front());
}

SavedCase saved_case_of(const Summary& summary, const Finding& finding, const Target& target) {
  SavedCase saved{finding.smallest, finding.failure};
  if (summary.server.id.empty()) return saved;
  saved.needs = {summary.server,
                 summary.has_baseline() ? std::optional(summary.baseline) : std::nullopt,
                 is_an_assertion(finding.failure), target.extensions, summary.settings};
  return saved;
}

}  // namespace streamcheck
