#include "framework/engine/search/sources/telling_cases.h"

#include "framework/model/outcomes/stream_states.h"

namespace streamcheck {
namespace {

std::set<std::string> features_of(const Execution& execution) {
  const Run& clean = execution.streamified.clean;
  std::set<std::string> features(clean.states.begin(), clean.states.end());
  for (const Entry& step : execution.tested.steps) features.insert("step " + step.kind);
  for (const Run* run : runs_of(execution.streamified)) {
    features.merge(names_of_kinds(fired_kinds(*run)));
    if (backends_met(*run)) features.insert("meeting");
    for (const TraceRecord& record : run->trace) {
      if (record.mark == Mark::event)
        features.insert("event " + execution.tested.events.at(record.count).kind);
    }
  }
  const StreamStates states = stream_states_of(execution);
  for (std::size_t state = 0; state < states.size(); ++state) {
    if (states[state]) features.insert(stream_state_names[state]);
  }
  return features;
}

}  // namespace

void TellingCases::add(const Target& target, const Execution& execution, bool is_rare) {
  const std::lock_guard lock(mutex_);
  OfTarget& known = targets_.try_emplace(target.name, OfTarget{&target}).first->second;
  const Shared tested = std::make_shared<Case>(execution.tested);
  const std::size_t before = known.first_at.size() + known.features.size();
  for (const CodePoint point : points_run_by(execution).at_all)
    known.first_at.emplace(point, tested);
  known.features.merge(features_of(execution));
  if (is_rare || known.first_at.size() + known.features.size() > before)
    known.cases.push_back(tested);
}

std::vector<TellingCases::Reaching> TellingCases::at(CodePoint point) const {
  std::vector<Reaching> reaching;
  for (const auto& [name, known] : targets_) {
    const auto first = known.first_at.find(point);
    if (first == known.first_at.end()) continue;
    std::vector<Shared> cases{first->second};
    for (const Shared& other : known.cases) {
      if (other != first->second) cases.push_back(other);
    }
    // Faults cost most and tell least.
    std::stable_partition(cases.begin() + 1, cases.end(), [](const Shared& tested) {
      return tested->faults.empty() && tested->schedule.empty();
    });
    reaching.push_back({known.target, std::move(cases)});
  }
  return reaching;
}

}  // namespace streamcheck
