#include "framework/model/summaries/summary.h"

namespace streamcheck {
namespace {

void add(Counts& total, const Counts& more) {
  for (const auto& [name, count] : more) total[name] += count;
}

}  // namespace

PatchRuns& PatchRuns::operator+=(const PatchRuns& more) {
  runs += more.runs;
  faulted_runs += more.faulted_runs;
  meetings += more.meetings;
  io_methods.insert(more.io_methods.begin(), more.io_methods.end());
  faults.insert(more.faults.begin(), more.faults.end());
  return *this;
}

TargetTally& TargetTally::operator+=(const TargetTally& more) {
  is_named |= more.is_named;
  is_recorded |= more.is_recorded;
  cases += more.cases;
  reached += more.reached;
  seconds += more.seconds;
  for (const auto& [method, counts] : more.faults_fired) add(faults_fired[method], counts);
  for (const auto& [method, counts] : more.stream_states) add(stream_states[method], counts);
  add(events, more.events);
  add(states, more.states);
  add(excused, more.excused);
  add(noise, more.noise);
  for (const auto& [key, measure] : more.profile) {
    MeasureTally& sum = profile[key];
    sum = {sum.cases + measure.cases, sum.legacy + measure.legacy,
           sum.streamified + measure.streamified, sum.rose + measure.rose, sum.fell + measure.fell};
  }
  signatures.insert(more.signatures.begin(), more.signatures.end());
  runs += more.runs;
  faulted_runs += more.faulted_runs;
  streamed += more.streamed;
  baseline_streams |= more.baseline_streams;
  for (const auto& [property, counts] : more.judged) {
    VerdictCounts& sum = judged[property];
    sum.held += counts.held;
    sum.violated += counts.violated;
    sum.not_applicable += counts.not_applicable;
    add(sum.reasons, counts.reasons);
    add(sum.unchecked, counts.unchecked);
  }
  due_properties.insert(more.due_properties.begin(), more.due_properties.end());
  due_events.insert(more.due_events.begin(), more.due_events.end());
  due_faults.insert(more.due_faults.begin(), more.due_faults.end());
  due_states.insert(more.due_states.begin(), more.due_states.end());
  if (broken.cause.empty()) broken = more.broken;
  for (const auto& [phase, spent] : more.phases) phases[phase] += spent;
  scheduled_runs += more.scheduled_runs;
  add(actors, more.actors);
  add(meetings, more.meetings);
  why_no_meeting = std::max(why_no_meeting, more.why_no_meeting);
  points_run += more.points_run;
  patch_runs += more.patch_runs;
  return *this;
}

TargetTally& tally_of(Summary& summary, const std::string& target) {
  const auto found = std::ranges::find(summary.targets, target, &TargetTally::name);
  return found != summary.targets.end() ? *found
                                        : summary.targets.emplace_back(TargetTally{target});
}

Number concurrent_cases(const TargetTally& target) {
  Number total = 0;
  for (const auto& [method, cases] : target.meetings) total += cases;
  return total;
}

}  // namespace streamcheck
