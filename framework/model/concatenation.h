// Scripts, parameters and command lines are all put together from lists.
#pragma once

#include <vector>

namespace streamcheck {

template <typename Item>
std::vector<Item>& operator+=(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
  return items;
}

template <typename Item>
std::vector<Item> operator+(std::vector<Item> items, const std::vector<Item>& more) {
  return items += more;
}

}  // namespace streamcheck
