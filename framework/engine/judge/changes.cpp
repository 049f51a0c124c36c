#include "framework/engine/judge/changes.h"

namespace streamcheck {
namespace {

// A run that crashed, gave other wrong rows, or could not be judged proves no fix.
bool could_have_shown(const Judgement& judgement, const Failure& failure) {
  const auto status_of = [&](const std::string& property) {
    const auto found = judgement.verdicts.find(property);
    return found != judgement.verdicts.end() ? found->second.status : Verdict::held;
  };
  return status_of("no-crash") == Verdict::held &&
         status_of(failure.property) != Verdict::not_applicable &&
         std::ranges::none_of(judgement.failures, &Failure::is_of_rows);
}

void copy_known_bug(const Failure& failure, const Judgement& from, Judgement& to) {
  if (const auto bug = from.known_bug_of(failure)) to.known_bugs[failure.signature] = *bug;
}

}  // namespace

std::set<std::string> suspected_fixes(const Judge& judge, Execution execution,
                                      const Judgement& judgement) {
  std::swap(execution.legacy, execution.streamified);
  std::set<std::string> signatures;
  for (const Failure& failure : judge.of_case(execution).failures) {
    if (!failure.is_a_difference || failure.property == "same-result")
      signatures.insert(failure.signature);
  }
  for (const Failure& failure : judgement.failures) signatures.erase(failure.signature);
  return signatures;
}

void mark_unchanged(Judgement& judgement, const Judgement& of_baseline) {
  for (Failure& failure : judgement.failures)
    failure.shared |= failure.is_all_in(of_baseline.with_signature(failure.signature));
}

void add_what_shows_alone(Judgement& judgement, const Judgement& of_tested,
                          const Judgement& of_baseline) {
  for (const Failure& failure : of_tested.failures) {
    if (judgement.with_signature(failure.signature) != nullptr) continue;
    judgement.failures.emplace_back(failure).shows_alone = true;
    copy_known_bug(failure, of_tested, judgement);
  }
  for (const Failure& failure : of_baseline.failures) {
    if (judgement.with_signature(failure.signature) != nullptr ||
        !could_have_shown(of_tested, failure))
      continue;
    judgement.fixed.emplace_back(failure).fixed = true;
    copy_known_bug(failure, of_baseline, judgement);
  }
}

}  // namespace streamcheck
