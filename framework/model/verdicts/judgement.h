// What all properties say about one case, and the case as it comes out of judging.
#pragma once

#include "framework/model/outcomes/outcome.h"
#include "framework/model/verdicts/finding.h"
#include "framework/model/verdicts/verdict.h"

namespace streamcheck {

struct Judgement {
  std::map<std::string, Verdict> verdicts;  // by property
  std::vector<Failure> failures;            // one per signature
  std::vector<Failure> fixed;  // the baseline's, which the build under test does not have
  // The signatures of all differences but the first, which they are taken to follow from.
  std::set<std::string> echoes;
  std::map<std::string, KnownBug> known_bugs;  // by signature, for the failures that are one
  bool may_have_corrupted_backend = false;     // through a known bug

  [[nodiscard]] const Failure* with_signature(const std::string& signature) const {
    const auto found = std::ranges::find(failures, signature, &Failure::signature);
    return found == failures.end() ? nullptr : &*found;
  }

  [[nodiscard]] std::set<std::string> signatures() const {
    std::set<std::string> all = echoes;
    for (const Failure& failure : failures + fixed) all.insert(failure.signature);
    return all;
  }

  [[nodiscard]] std::optional<KnownBug> known_bug_of(const Failure& failure) const {
    const auto found = known_bugs.find(failure.signature);
    return found == known_bugs.end() ? std::nullopt : std::optional(found->second);
  }
};

struct JudgedCase {
  std::optional<Execution> execution;  // nothing if the case could not be set up
  Judgement judgement;
  double seconds = 0;
  PhaseSeconds phases;

  // A restart depends on the case before.
  [[nodiscard]] double own_seconds() const {
    return seconds - (phases.contains("restarts") ? phases.at("restarts") : 0);
  }
};

}  // namespace streamcheck
