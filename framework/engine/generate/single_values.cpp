#include "framework/engine/generate/single_values.h"

#include "framework/schema/schema.h"

namespace streamcheck {
namespace {

std::set<Value> values_worth_a_case(const Parameter& parameter, bool has_ends_only) {
  if (parameter.draw == Draw::text || parameter.draw == Draw::block_list) return {};
  if (parameter.draw != Draw::among) return {parameter.min, parameter.max};
  std::set<Value> options(parameter.options.begin(), parameter.options.end());
  if (has_ends_only && std::holds_alternative<Number>(parameter.simplest))
    return {*options.begin(), *options.rbegin()};
  return options;
}

}  // namespace

std::vector<Case> with_each_single_value(const Target& target) {
  const Case example = example_of(target, 1);
  std::vector<Case> cases;
  const auto add = [&](Values Case::*values, const Parameters& parameters) {
    for (const Parameter& parameter : parameters) {
      for (const Value& value : values_worth_a_case(parameter, values == &Case::settings)) {
        Case changed = example;
        (changed.*values)[parameter.name] = value;
        if (changed != example) cases.push_back(std::move(changed));
      }
    }
  };
  add(&Case::fixture, target.fixture);
  add(&Case::settings, settings_without_restart(target) + server_settings(target));
  return cases;
}

Case with_the_value_of(const Case& single, Case other, const Target& target) {
  const Case example = example_of(target, 1);
  for (Values Case::*values : {&Case::fixture, &Case::settings}) {
    for (const auto& [name, value] : single.*values) {
      const auto usual = (example.*values).find(name);
      if (usual == (example.*values).end() || usual->second != value) (other.*values)[name] = value;
    }
  }
  return other;
}

}  // namespace streamcheck
