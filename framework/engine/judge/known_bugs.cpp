#include "framework/engine/judge/known_bugs.h"

#include <utility>

#include "framework/engine/judge/known_bug_triggers.h"

namespace streamcheck {

KnownBugs::KnownBugs(const std::vector<SavedCase>& corpus, const Builds& builds)
    : baseline_(builds.baseline) {
  for (const SavedCase& saved : corpus) {
    const auto& bug = saved.known;
    if (bug && baseline_ && bug->affects(*baseline_) &&
        (!bug->needs_assertions || builds.baseline_has_assertions))
      expected_of_baseline_.push_back(*bug);
    if (!bug || !bug->affects(builds.tested)) continue;
    if (bug->needs_assertions && !builds.has_assertions) continue;
    if (bug->needs_baseline && (!baseline_ || bug->affects(*baseline_))) continue;
    expected_.push_back(*bug);
  }
}

KnownBugs KnownBugs::of_baseline() const {
  KnownBugs bugs;
  bugs.expected_ = expected_of_baseline_;
  return bugs;
}

const KnownBug* KnownBugs::with_signature(const std::string& signature) const {
  for (const KnownBug& bug : expected_) {
    if (bug.has_signature(signature)) return &bug;
  }
  return nullptr;
}

void KnownBugs::claim_failures(const Execution& execution, Judgement& judgement) const {
  for (const KnownBug& bug : expected_) {
    if (bug.when.empty()) continue;
    const std::vector<TraceRecord> onsets = onsets_of(bug.when, execution);
    judgement.may_have_corrupted_backend |= !onsets.empty();
    for (Failure failure : std::exchange(judgement.failures, {})) {
      const auto explains = [&](const TraceRecord& onset) {
        return may_have_caused(onset, failure);
      };
      if (with_signature(failure.signature) == nullptr && std::ranges::any_of(onsets, explains))
        failure = {.property = failure.property,
                   .signature = bug.signatures.front(),
                   .message = failure.message,
                   .step = failure.step,
                   .breach = failure.breach,
                   .follows_look_ahead = true};
      if (judgement.with_signature(failure.signature) == nullptr)
        judgement.failures.push_back(failure);
    }
  }
}

void KnownBugs::recognise(Judgement& judgement) const {
  for (Failure& failure : judgement.failures) {
    const KnownBug* bug = failure.is_of_rows ? nullptr : with_signature(failure.signature);
    if (bug != nullptr) judgement.known_bugs[failure.signature] = *bug;
    failure.follows_look_ahead &= bug != nullptr && baseline_.has_value();
  }
}

bool KnownBugs::no_longer_reproduces(const SavedCase& saved, const Judgement& judgement) const {
  if (!saved.known || std::ranges::count(expected_, *saved.known) == 0) return false;
  // A baseline that has the bug too may hide it, as some show only in a comparison.
  if (baseline_ && saved.known->affects(*baseline_)) return false;
  return std::ranges::none_of(judgement.failures, [&](const Failure& failure) {
    return saved.known->has_signature(failure.signature);
  });
}

}  // namespace streamcheck
