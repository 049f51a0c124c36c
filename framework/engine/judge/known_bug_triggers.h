// Some known bugs corrupt a stream's memory, and so have no one symptom. They are told by what the
// case did.
#pragma once

#include "framework/model/outcomes/outcome.h"
#include "framework/model/verdicts/finding.h"

namespace streamcheck {

struct KnownBugTrigger {
  std::string name;
  // Has it come about by this record of a stream that began with that one?
  bool (*holds)(const TraceRecord& begin, const TraceRecord& record);
};

const std::vector<KnownBugTrigger>& all_known_bug_triggers();

// For each stream of the streamified side that came under it, the first such record.
std::vector<TraceRecord> onsets_of(const std::string& trigger, const Execution& execution);

// Could a stream whose queue is overrun from this record on have caused the failure?
bool may_have_caused(const TraceRecord& onset, const Failure& failure);

}  // namespace streamcheck
