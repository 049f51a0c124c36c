#include "framework/model/cases/parameter.h"

#include <fmt/format.h>

#include <algorithm>

namespace streamcheck {

Parameter Parameter::always() const {
  Parameter copy = *this;
  copy.in_every_batch = true;
  return copy;
}

Parameter Parameter::in_c() const {
  Parameter copy = *this;
  copy.needs_probe = true;
  return copy;
}

Parameter uniform(std::string name, Number min, Number max) {
  return {std::move(name), min, Draw::uniform, min, max};
}

Parameter skewed(std::string name, Number min, Number max) {
  return {std::move(name), min, Draw::skewed, min, max};
}

Parameter among(std::string name, const Numbers& options) {
  const auto [min, max] = std::ranges::minmax(options);
  return {
      std::move(name), options.front(), Draw::among, min, max, {options.begin(), options.end()}};
}

Parameter choice(std::string name, const std::vector<std::string>& words) {
  return {std::move(name), words.front(), Draw::among, 0, 0, {words.begin(), words.end()}};
}

Parameter flag(std::string name) {
  return {std::move(name), false, Draw::among, 0, 0, {false, true}};
}

Parameter seldom_set(std::string name) {
  return {std::move(name), false, Draw::among, 0, 0, {false, false, false, false, true}};
}

Parameter relation_size(std::string name, Number min, Number max) {
  return Parameter{std::move(name), min, Draw::relation_size, min, max}.always();
}

Parameter block(std::string name) {
  return Parameter{std::move(name), Number{0}, Draw::block, 0, max_block_number}.always();
}

Parameter block_list(std::string name) {
  return Parameter{std::move(name), Numbers{}, Draw::block_list, 0, max_block_number}.always();
}

Parameter short_text(std::string name, Number max_bytes) {
  return {std::move(name), std::string(), Draw::text, 0, max_bytes};
}

std::optional<std::string> expectation_unmet(const Parameter& parameter, const Value& value) {
  const auto in_range = [&](Number number) {
    return number >= parameter.min && number <= parameter.max;
  };
  if (std::holds_alternative<Number>(parameter.simplest)) {
    if (std::holds_alternative<Number>(value) && in_range(std::get<Number>(value))) return {};
    return fmt::format("a whole number from {} to {}", parameter.min, parameter.max);
  }
  if (std::holds_alternative<Numbers>(parameter.simplest)) {
    const auto* list = std::get_if<Numbers>(&value);
    if (list != nullptr && list->size() <= max_block_list && std::ranges::all_of(*list, in_range)) {
      return {};
    }
    return fmt::format("a list of at most {} numbers from {} to {}", max_block_list, parameter.min,
                       parameter.max);
  }
  if (parameter.draw == Draw::text) {
    const auto* text = std::get_if<std::string>(&value);
    if (text != nullptr && in_range(std::ssize(*text)) && text->find('\0') == std::string::npos)
      return {};
    return fmt::format("a text of at most {} bytes", parameter.max);
  }
  if (std::ranges::count(parameter.options, value) > 0) return {};
  if (std::holds_alternative<bool>(parameter.simplest)) return "true or false";
  std::vector<std::string> words;
  for (const Value& option : parameter.options) words.push_back(std::get<std::string>(option));
  return fmt::format("one of \"{}\"", fmt::join(words, "\", \""));
}

Values with_defaults(const Parameters& parameters, Values given) {
  for (const Parameter& parameter : parameters) given.emplace(parameter.name, parameter.simplest);
  return given;
}

}  // namespace streamcheck
