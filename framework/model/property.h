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

  // The part that needs one real stream's trace and no second side. `exec` has only this.
  void (*judge_stream)(const StreamTrace&, Verdict&) = nullptr;
};

// A breach of the stream contract, seen at this record.
Violation violation_at(const TraceRecord& record, std::string detail, std::string message);

}  // namespace streamcheck
