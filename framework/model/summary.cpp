#include "framework/model/summary.h"

namespace streamcheck {
namespace {

void add(Counts& total, const Counts& more) {
  for (const auto& [name, count] : more) total[name] += count;
}

}  // namespace

TargetTally& TargetTally::operator+=(const TargetTally& more) {
  cases += more.cases;
  reached += more.reached;
  seconds += more.seconds;
  for (const auto& [method, counts] : more.faults_fired) add(faults_fired[method], counts);
  for (const auto& [method, counts] : more.stream_states) add(stream_states[method], counts);
  add(events, more.events);
  add(states, more.states);
  add(excused, more.excused);
  signatures.insert(more.signatures.begin(), more.signatures.end());
  return *this;
}

}  // namespace streamcheck
