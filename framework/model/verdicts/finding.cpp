#include "framework/model/verdicts/finding.h"

#include <algorithm>

namespace streamcheck {

bool KnownBug::has_signature(const std::string& signature) const {
  return std::ranges::any_of(signatures, [&](const std::string& own) {
    return own.starts_with("*/") ? signature.ends_with(own.substr(1)) : own == signature;
  });
}

bool KnownBug::affects(Release release) const {
  if (release < since) return false;
  const auto fix = std::ranges::find(fixed_in, release.major, &Release::major);
  if (fix != fixed_in.end()) return release < *fix;
  return fixed_in.empty() || open_elsewhere || release.major < std::ranges::max(fixed_in).major;
}

Finding* with_same_signature(std::vector<Finding>& findings, const Finding& finding) {
  for (Finding& other : findings) {
    if (other.failure.signature == finding.failure.signature &&
        other.failure.shared == finding.failure.shared &&
        other.failure.fixed == finding.failure.fixed &&
        other.failure.follows_look_ahead == finding.failure.follows_look_ahead &&
        other.failure.is_unstable == finding.failure.is_unstable &&
        other.known.has_value() == finding.known.has_value())
      return &other;
  }
  return nullptr;
}

}  // namespace streamcheck
