#include "framework/engine/judge/known_bug_triggers.h"

#include "framework/evidence/runs.h"
#include "framework/model/names.h"

namespace streamcheck {

const std::vector<KnownBugTrigger>& all_known_bug_triggers() {
  static const std::vector<KnownBugTrigger> all{
      {"pin-limit-of-zero", [](const TraceRecord& begin,
                               const TraceRecord& /*record*/) { return begin.pin_limit == 0; }},
      {"changed-combine-limit", [](const TraceRecord& begin, const TraceRecord& record) {
         return record.combine_limit > begin.combine_limit;
       }}};
  return all;
}

std::vector<TraceRecord> onsets_of(const std::string& trigger, const Execution& execution) {
  const auto holds = find_named(all_known_bug_triggers(), trigger)->holds;
  std::vector<TraceRecord> onsets;
  for (const Run* run : runs_of(execution.streamified)) {
    for (const StreamTrace& stream : streams_of(*run)) {
      const TraceRecord& begin = stream.front();
      if (begin.mark != Mark::begin || begin.simulated) continue;
      const auto onset = std::ranges::find_if(
          stream, [&](const TraceRecord& record) { return holds(begin, record); });
      if (onset != stream.end()) onsets.push_back(*onset);
    }
  }
  return onsets;
}

bool may_have_caused(const TraceRecord& onset, const Failure& failure) {
  // An overrun gives wrong buffers, and leaves the choice of blocks and strategies alone.
  for (const char* spared : {"current-strategy", "ring-footprint", "read-budget", "sees-growth"}) {
    if (failure.property == spared) return false;
  }
  if (failure.breach && failure.breach->stream != onset.stream) return false;
  return failure.step >= onset.statement;
}

}  // namespace streamcheck
