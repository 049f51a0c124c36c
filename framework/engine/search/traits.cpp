#include "framework/engine/search/traits.h"

#include "framework/engine/record/stream_states.h"
#include "framework/evidence/runs.h"
#include "framework/model/stable_hash.h"
#include "framework/schema/settings.h"

namespace streamcheck {
namespace {

std::set<std::string> names_of_traits(const Execution& execution) {
  const Run& clean = execution.streamified.clean;
  std::set<std::string> traits(clean.states.begin(), clean.states.end());
  for (const Entry& step : execution.tested.steps) traits.insert("step " + step.kind);
  for (const auto& [name, value] : execution.tested.fixture) {
    if (const auto* word = std::get_if<std::string>(&value)) traits.insert(name + "=" + *word);
    if (value == Value{true}) traits.insert(name);
  }
  for (const auto& [name, value] : execution.tested.settings)
    traits.insert(name + "=" + setting_text(value));
  for (const Entry& actor : execution.tested.actors) traits.insert("actor " + actor.kind);
  traits.insert(execution.tested.io_method);
  if (!clean.relations.empty() && clean.relations.front().temporary) traits.insert("temporary");
  for (const Run* run : runs_of(execution.streamified)) {
    traits.merge(names_of_kinds(fired_kinds(*run)));
    if (backends_met(*run)) traits.insert("meeting");
    for (const TraceRecord& record : run->trace) {
      if (record.mark == Mark::event)
        traits.insert("event " + execution.tested.events.at(record.count).kind);
    }
  }
  const StreamStates states = stream_states_of(execution);
  for (std::size_t state = 0; state < states.size(); ++state) {
    if (states[state]) traits.insert(stream_state_names[state]);
  }
  return traits;
}

}  // namespace

Traits traits_of(const Execution& execution) {
  Traits traits;
  for (const std::string& name : names_of_traits(execution))
    traits.set(stable_hash(name) % traits.size());
  return traits;
}

}  // namespace streamcheck
