#include "framework/engine/search/line_odds.h"

#include <bit>
#include <cmath>
#include <set>

namespace streamcheck {
namespace {

using Features = std::set<std::string>;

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

Features features_of(const Case& tested, const Case& origin) {
  Features features{"any", tested.io_method};
  add_values("setting ", tested.settings, origin.settings, features);
  add_values("fixture ", tested.fixture, origin.fixture, features);
  int section = 0;
  for (Entries Case::*entries :
       {&Case::cached, &Case::steps, &Case::events, &Case::faults, &Case::actors, &Case::schedule})
    add_entries(std::to_string(section++), tested.*entries, origin.*entries, features);
  return features;
}

}  // namespace

double LineOdds::of(const Case& tested, const Case& origin) const {
  double logit = 1.5;
  for (const std::string& feature : features_of(tested, origin)) {
    if (const auto weight = weights_.find(feature); weight != weights_.end())
      logit += weight->second.value;
  }
  return 1 / (1 + std::exp(-logit));
}

bool LineOdds::passes(const Case& tested, const Case& origin) {
  const bool passes = of(tested, origin) >= 0.8 * std::pow(0.95, passed_over_);
  passed_over_ = passes ? 0 : passed_over_ + 1;
  return passes;
}

// By AdaGrad, so that the first few cases with a rare value teach much about it.
void LineOdds::learn(const Case& tested, const Case& origin, bool ran_a_line) {
  const Features features = features_of(tested, origin);
  const double step = 2 / std::sqrt(static_cast<double>(features.size()));
  const double error = (ran_a_line ? 1 : 0) - of(tested, origin);
  for (const std::string& feature : features) {
    Weight& weight = weights_[feature];
    weight.squared_errors += error * error;
    weight.value += step * error / std::sqrt(0.5 + weight.squared_errors);
  }
}

}  // namespace streamcheck
