#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace streamcheck {

struct Release {
  int major = 0;
  int minor = 0;  // 0 for a beta or a development build

  auto operator<=>(const Release&) const = default;  // NOLINT(modernize-use-nullptr): false alarm

  [[nodiscard]] std::string text() const;
};

// Takes "18.6", and the start of "19beta3" or "18.6 (Debian 18.6-1)".
std::optional<Release> parse_release(std::string_view text);

}  // namespace streamcheck
