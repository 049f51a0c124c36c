#include "framework/engine/known_bugs.h"

#include "framework/model/circumstance.h"

namespace streamcheck {

KnownBugs::KnownBugs(const std::vector<SavedCase>& corpus, const Servers& servers) {
  if (servers.baseline != nullptr) baseline_ = servers.baseline->install().release;
  for (const SavedCase& saved : corpus) {
    const auto& bug = saved.known;
    if (!bug || !bug->affects(servers.tested.install().release)) continue;
    if (bug->needs_assertions && !servers.tested.has_assertions()) continue;
    if (bug->needs_baseline &&
        (servers.baseline == nullptr || bug->affects(servers.baseline->install().release)))
      continue;
    expected_.push_back(*bug);
  }
}

std::optional<KnownBug> KnownBugs::with_signature(const std::string& signature) const {
  for (const KnownBug& bug : expected_) {
    if (std::ranges::count(bug.signatures, signature) > 0) return bug;
  }
  return std::nullopt;
}

bool KnownBugs::claim_failures(const Trial& trial, Judgement& judgement) const {
  const auto bug = std::ranges::find_if(expected_, [&](const KnownBug& known) {
    return !known.when.empty() && is_under(trial, known.when);
  });
  if (bug == expected_.end()) return false;
  for (Failure failure : std::exchange(judgement.failures, {})) {
    if (!with_signature(failure.signature)) failure.signature = bug->signatures.front();
    if (judgement.with_signature(failure.signature) == nullptr)
      judgement.failures.push_back(failure);
  }
  return true;
}

}  // namespace streamcheck
