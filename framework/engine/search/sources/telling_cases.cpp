#include "framework/engine/search/sources/telling_cases.h"

#include "framework/engine/record/stream_states.h"
#include "framework/evidence/runs.h"
#include "framework/model/stable_hash.h"
#include "framework/schema/settings.h"

namespace streamcheck {
namespace {

std::set<std::string> features_of(const Execution& execution) {
  const Run& clean = execution.streamified.clean;
  std::set<std::string> features(clean.states.begin(), clean.states.end());
  for (const Entry& step : execution.tested.steps) features.insert("step " + step.kind);
  for (const auto& [name, value] : execution.tested.settings)
    features.insert(name + "=" + setting_text(value));
  features.insert(execution.tested.io_method);
  if (!clean.relations.empty() && clean.relations.front().temporary) features.insert("temporary");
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

// Faults cost most and tell least.
bool is_undisturbed(const TellingCases::Shared& tested) {
  return tested->faults.empty() && tested->schedule.empty();
}

}  // namespace

void TellingCases::add(const Target& target, const Execution& execution, bool is_rare) {
  Features features;
  for (const std::string& feature : features_of(execution))
    features.set(stable_hash(feature) % features.size());
  const Shared tested = std::make_shared<Case>(execution.tested);
  const CodePoints points = points_run_by(execution).at_all;

  const std::lock_guard lock(mutex_);
  OfTarget& known = targets_.try_emplace(target.name, OfTarget{&target}).first->second;
  for (const CodePoint point : points) {
    AtPoint& at = known.points[point];
    if (is_rare && is_undisturbed(tested)) {
      at.rare_cases.push_back(tested);
    } else if ((features & ~at.features).any()) {
      at.other_cases.push_back(tested);
    }
    at.features |= features;
    ++at.visits;
  }
}

std::vector<TellingCases::Reaching> TellingCases::for_breakage(const Breakage& breakage) const {
  std::vector<Reaching> reaching;
  for (const auto& [name, known] : targets_) {
    if (!known.points.contains(breakage.point)) continue;
    const bool is_diverted = known.points.contains(breakage.lost_way);
    // Other branches may lead to the lost way too.
    const AtPoint& at_branch = known.points.at(breakage.point);
    const AtPoint& at_way = is_diverted ? known.points.at(breakage.lost_way) : at_branch;
    const AtPoint& at = at_way.visits < at_branch.visits ? at_way : at_branch;
    std::vector<Shared> cases = at.rare_cases + at.other_cases;
    std::stable_partition(cases.begin(), cases.end(), is_undisturbed);
    reaching.push_back({known.target, std::move(cases), is_diverted,
                        is_diverted && !known.points.contains(breakage.kept_way)});
  }
  return reaching;
}

}  // namespace streamcheck
