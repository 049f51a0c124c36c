#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "framework/model/outcome.h"

namespace streamcheck {

struct Violation {
  std::string detail;  // tells this bug from others of the same property, and holds no values
  std::string message;
  // Set when the bug is a consumer's that several targets reach, so that it has one signature.
  std::string subject;
  std::size_t step = 0;
  std::optional<TraceRecord> breach;
};

struct Verdict {
  std::vector<Violation> violations;
  std::set<std::string> excused;  // differences that are not findings
};

struct Property {
  std::string name;
  std::string promise;
  void (*judge)(const Trial&, Verdict&) = nullptr;

  // The parts that need no case and no second side, which is all that `exec` has: one real stream's
  // trace, and a run's loss and warnings.
  void (*judge_stream)(const StreamTrace&, Verdict&) = nullptr;
  void (*judge_health)(const Run&, Verdict&) = nullptr;
};

// A breach of the stream contract, seen at this record.
Violation violation_at(const TraceRecord& record, std::string detail, std::string message);

}  // namespace streamcheck
