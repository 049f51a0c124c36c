#include "framework/model/release.h"

#include <charconv>

namespace streamcheck {

std::string Release::text() const {
  return std::to_string(major) + "." + std::to_string(minor);
}

std::optional<Release> parse_release(std::string_view text) {
  Release release;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), release.major);
  if (error != std::errc{}) return std::nullopt;
  if (rest != text.end() && *rest == '.') std::from_chars(rest + 1, text.end(), release.minor);
  return release;
}

}  // namespace streamcheck
