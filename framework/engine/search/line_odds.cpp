#include "framework/engine/search/line_odds.h"

#include <bit>
#include <cmath>

#include "framework/schema/address.h"

namespace streamcheck {
namespace {

// Numbers of about the same size count as one value.
std::string rough_text_of(const Value& value) {
  const auto magnitude = [](std::uint64_t number) {
    return std::to_string(std::bit_width(number));
  };
  if (const auto* number = std::get_if<Number>(&value)) return magnitude(*number);
  if (const auto* list = std::get_if<Numbers>(&value)) return magnitude(list->size());
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "on" : "off";
  return std::get<std::string>(value);
}

void add_values(const std::string& owner, const Values& values, const Values& before,
                Features& features) {
  for (const auto& [name, value] : values) {
    const auto earlier = before.find(name);
    if (earlier != before.end() && earlier->second == value) continue;
    if (earlier != before.end()) features.insert(owner + name);
    features.insert(owner + name + "=" + rough_text_of(value));
  }
}

void add_entries(const std::string& section, const Entries& entries, const Entries& before,
                 Features& features) {
  for (const Entry& entry : entries) {
    if (std::ranges::count(before, entry) > 0) continue;
    features.insert(section + entry.kind);
    add_values(section + entry.kind + " ", entry.values, {}, features);
  }
  for (const Entry& entry : before) {
    if (std::ranges::count(entries, entry) == 0) features.insert("lost " + section + entry.kind);
  }
}

}  // namespace

Features features_of_a_case(const Case& tested, const Case& origin) {
  Features features{"any", tested.io_method};
  add_values("setting ", tested.settings, origin.settings, features);
  add_values("fixture ", tested.fixture, origin.fixture, features);
  int section = 0;
  for (Entries Case::*entries :
       {&Case::cached, &Case::steps, &Case::events, &Case::faults, &Case::actors, &Case::schedule})
    add_entries(std::to_string(section++), tested.*entries, origin.*entries, features);
  return features;
}

Features features_of_a_plan(const Case& tested) {
  Features features{std::ranges::any_of(tested.faults, may_end_the_steps) ? "may fail" : "goes on"};
  for (const Entry& entry : tested.faults + tested.actors) features.insert(entry.kind);
  for (const Entry& change : tested.schedule) {
    const std::string actor = rough_text_of(change.values.at("actor"));
    features.insert(actor + " at " + change.kind + (change.values.flag("stays") ? " stays" : ""));
    features.insert(actor + " then " + change.values.word("then"));
  }
  for (const Entry& event : tested.events) features.insert("event " + event.kind);
  if (tested.schedule.empty()) features.insert("alone");
  return features;
}

double LineOdds::of(const Features& features) const {
  double logit = 1.5;
  for (const std::string& feature : features) {
    if (const auto weight = weights_.find(feature); weight != weights_.end())
      logit += weight->second.value;
  }
  return 1 / (1 + std::exp(-logit));
}

bool LineOdds::passes(const Features& features) {
  const double odds = of(features);
  best_lately_ = std::max(odds, 0.98 * best_lately_);
  return odds >= std::min(0.8, 0.9 * best_lately_);
}

// By AdaGrad, so that the first few cases with a rare value teach much about it.
void LineOdds::learn(const Features& features, double share_with_a_line) {
  const double step = 2 / std::sqrt(static_cast<double>(features.size()));
  const double error = share_with_a_line - of(features);
  for (const std::string& feature : features) {
    Weight& weight = weights_[feature];
    weight.squared_errors += error * error;
    weight.value += step * error / std::sqrt(0.5 + weight.squared_errors);
  }
}

}  // namespace streamcheck
