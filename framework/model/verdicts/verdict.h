// What one property says about one case.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "framework/model/shared_with_probe/trace_record.h"
#include "framework/model/verdicts/excuse.h"

namespace streamcheck {

struct Violation {
  std::string detail;  // tells this bug from others of the same property, and holds no values
  std::string message;
  // Set when the bug is a consumer's that several targets reach, so that it has one signature.
  std::string subject;
  std::size_t step = 0;
  std::optional<TraceRecord> breach;
  // Tells two failures with one signature apart, and is the same on two builds that have one bug.
  // If it is empty, the message is taken.
  std::string wrong_value;
  bool is_of_rows = false;          // so its signature says where, and not what
  bool follows_look_ahead = false;  // which cases show it depends on how far a stream reads ahead
  bool is_a_difference = false;     // between two runs, so a control may explain it
};

// A breach of the stream contract, seen at this record.
Violation violation_at(const TraceRecord& record, std::string detail, std::string message);

struct Verdict {
  // When the verdicts of a property's parts are added up, the later of these wins.
  enum Status { not_applicable, held, violated };

  Status status = not_applicable;
  std::string reason;  // why it is not applicable
  std::vector<Violation> violations;
  std::set<std::string> excused;    // differences that are not findings
  std::set<std::string> unchecked;  // why a part of the property was not judged

  std::set<std::string> noise;  // the observations of which a part moved in a control

  Verdict& operator+=(const Verdict& part);
};

Verdict held();
Verdict violated(Violation violation);
Verdict held_unless(const std::optional<Violation>& violation);
Verdict not_applicable(std::string reason);
// These two are for a part that cannot be judged, which is counted even if the rest holds. The
// second is also shown as a difference that is no finding.
Verdict unchecked(const std::string& reason);
Verdict excused(Excuse excuse);

}  // namespace streamcheck
