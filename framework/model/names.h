// Looking things up by name, in any list of values that have one.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace streamcheck {

template <typename List>
const typename List::value_type* find_named(const List& list, std::string_view name) {
  const auto found =
      std::ranges::find_if(list, [&](const auto& item) { return item.name == name; });
  return found == list.end() ? nullptr : &*found;
}

template <typename List>
std::string joined_names(const List& list) {
  std::string names;
  for (const auto& item : list) names += (names.empty() ? "" : ", ") + item.name;
  return names.empty() ? "none" : names;
}

template <typename List>
int position_of(const List& names, std::string_view name) {
  return static_cast<int>(std::ranges::find(names, name) - names.begin());
}

}  // namespace streamcheck
