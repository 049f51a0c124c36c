#include "framework/engine/shrink/plain_cases.h"

#include <utility>

#include "framework/model/names.h"

namespace streamcheck {
namespace {

void drop_what_is_in_c(Case& tested, const Schema& schema) {
  std::erase_if(tested.steps, [&](const Entry& step) {
    return find_named(schema.steps.actions, step.kind)->needs_probe;
  });
  for (const Parameter& setting : schema.settings) {
    if (setting.needs_probe) tested.settings.erase(setting.name);
  }
  for (const Parameter& parameter : schema.fixture) {
    if (parameter.needs_probe) tested.fixture[parameter.name] = parameter.simplest;
  }
}

// On a cold relation the real stream looks ahead almost as far.
void use_a_real_stream(Case& tested) {
  constexpr Number deep = 64;
  if (!std::exchange(tested.eager, false)) return;
  tested.cached.clear();
  for (const char* name : {"io_combine_limit", "tablespace_io_concurrency"})
    tested.settings.erase(name);
  for (const char* name : {"effective_io_concurrency", "maintenance_io_concurrency"})
    tested.settings[name] = deep;
}

// PostgreSQL's own tests can inject that one.
void fail_with_eio(Case& tested) {
  for (Entry& fault : tested.faults) {
    if (fault.kind == "eof" || fault.kind == "eintr" || fault.kind == "corrupt") fault.kind = "eio";
  }
}

void switch_between_steps(Case& tested, Number step) {
  for (Entry& change : tested.schedule) {
    if (change.kind == "step") continue;
    change.kind = "step";
    for (const char* name : {"relation", "block", "attempt"}) change.values.erase(name);
    change.values["step"] = change.values.number("actor") == 0 ? step : 2;
  }
}

}  // namespace

std::vector<Change> ways_to_a_plain_case(const Case& failing, const Schema& schema) {
  constexpr Number most_steps_tried = 5;
  std::vector<Change> changes{[&schema](Case& tested) {
                                tested.faults = tested.events = tested.actors =
                                    tested.schedule = {};
                                tested.eager = false;
                                drop_what_is_in_c(tested, schema);
                              },
                              [](Case& tested) { tested.faults.clear(); },
                              [](Case& tested) { tested.eager = false; },
                              use_a_real_stream,
                              [&schema](Case& tested) { drop_what_is_in_c(tested, schema); },
                              fail_with_eio};
  for (Number step = std::min(std::ssize(failing.steps) + 2, most_steps_tried); step > 0; --step)
    changes.emplace_back([step](Case& tested) { switch_between_steps(tested, step); });
  return changes;
}

}  // namespace streamcheck
