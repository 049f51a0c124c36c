#pragma once

#include "framework/model/finding.h"
#include "framework/model/property.h"

namespace streamcheck {

using Properties = std::vector<Property>;

struct Judgement {
  std::vector<Failure> failures;  // one per signature
  std::set<std::string> excused;

  [[nodiscard]] const Failure* with_signature(const std::string& signature) const;
};

Judgement judge(const Trial& trial, const Properties& properties);

// The contract that needs no second side. `subject` stands in where the consumer is unknown.
Judgement judge_stream(const StreamTrace& stream, const Properties& properties,
                       const std::string& subject);

// For a run that has only a loss or warnings.
Judgement judge_health(const Run& run, const Properties& properties, const std::string& subject);

}  // namespace streamcheck
