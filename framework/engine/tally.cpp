#include "framework/engine/tally.h"

#include "framework/engine/calibration.h"
#include "framework/engine/coverage.h"

namespace streamcheck {

void count_faults(const faults::Read& read, Counts& fired) {
  for (std::size_t kind = 0; kind < faults::kind_names.size(); ++kind) {
    if ((read.fired_kinds & bit_of(static_cast<faults::Kind>(kind))) != 0)
      ++fired[faults::kind_names[kind]];
  }
}

TargetTally tally_case(const std::optional<Trial>& trial, const Judgement& judgement) {
  TargetTally tally{.cases = 1};
  if (!trial) {
    tally.excused["the fixture does not fit in the pool"] = 1;
    return tally;
  }
  const std::string& method = trial->tested.io_method;
  tally.reached = reached_path(*trial) ? 1 : 0;
  Counts& fired = tally.faults_fired[method];
  if (const auto& faulted = trial->streamified.faulted) {
    for (const faults::Read& read : faulted->reads) count_faults(read, fired);
  }
  for (const std::string& state : trial->streamified.clean.states) tally.states[state] = 1;
  for (const std::string& excuse : judgement.excused) tally.excused[excuse] = 1;
  for (const Run* run : runs_of(trial->streamified)) {
    for (const TraceRecord& record : run->trace) {
      if (record.mark == Mark::event) tally.events[trial->tested.events.at(record.count).kind] = 1;
    }
  }
  const StreamStates states = stream_states_of(*trial);
  for (std::size_t state = 0; state < states.size(); ++state) {
    if (states[state]) tally.stream_states[method][stream_state_names[state]] = 1;
  }
  return tally;
}

}  // namespace streamcheck
