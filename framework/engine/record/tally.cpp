#include "framework/engine/record/tally.h"

#include "framework/model/outcomes/stream_states.h"

namespace streamcheck {

void count_faults(const faults::Read& read, Counts& fired) {
  for (std::size_t kind = 0; kind < faults::kind_names.size(); ++kind) {
    if ((read.fired_kinds & bit_of(static_cast<faults::Kind>(kind))) != 0)
      ++fired[faults::kind_names[kind]];
  }
}

TargetTally tally_case(const JudgedCase& judged) {
  const std::optional<Execution>& execution = judged.execution;
  TargetTally tally{.cases = 1, .seconds = judged.seconds};
  if (!execution) {
    tally.excused["the fixture does not fit in the pool"] = 1;
    return tally;
  }
  const std::string& method = execution->tested.io_method;
  tally.reached = reached_path(*execution) ? 1 : 0;
  Counts& fired = tally.faults_fired[method];
  if (const auto& faulted = execution->streamified.faulted) {
    for (const faults::Read& read : faulted->reads) count_faults(read, fired);
  }
  for (const std::string& state : execution->streamified.clean.states) tally.states[state] = 1;
  for (const auto& [property, verdict] : judged.judgement.verdicts) {
    for (const std::string& excuse : verdict.excused) tally.excused[excuse] = 1;
  }
  for (const Run* run : runs_of(execution->streamified)) {
    for (const TraceRecord& record : run->trace) {
      if (record.mark == Mark::event)
        tally.events[execution->tested.events.at(record.count).kind] = 1;
    }
  }
  const StreamStates states = stream_states_of(*execution);
  for (std::size_t state = 0; state < states.size(); ++state) {
    if (states[state]) tally.stream_states[method][stream_state_names[state]] = 1;
  }
  return tally;
}

}  // namespace streamcheck
