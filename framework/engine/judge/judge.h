#pragma once

#include "framework/engine/judge/known_bugs.h"
#include "framework/evidence/runs.h"
#include "framework/model/verdicts/property.h"

namespace streamcheck {

// Pure: the same outcomes always get the same judgement.
struct Judge {
  Properties properties;
  KnownBugs known_bugs;

  [[nodiscard]] Judgement of_case(const Execution& as_it_ran) const;

  // For a case that could not be set up.
  [[nodiscard]] Judgement of_unfit_case() const;
  // For what a user's example did before any case.
  [[nodiscard]] Judgement of_example(const Target& target, const SideChoice& choice) const;

  // Those that some case of the target must let judge.
  [[nodiscard]] std::set<std::string> properties_due(const Target& target,
                                                     const SideChoice& choice) const;

  // The contract that needs no second side. `subject` stands in where the consumer is unknown.
  [[nodiscard]] Judgement of_stream(const StreamTrace& stream, const std::string& subject) const;

  // For a run that has only a crash or hang or warnings.
  [[nodiscard]] Judgement of_health(const Run& run, const std::string& subject) const;
};

}  // namespace streamcheck
