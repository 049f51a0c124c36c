#include "framework/model/finding.h"

#include <algorithm>

namespace streamcheck {

bool KnownBug::affects(Release release) const {
  if (release < since) return false;
  const auto fix = std::ranges::find(fixed_in, release.major, &Release::major);
  if (fix != fixed_in.end()) return release < *fix;
  return fixed_in.empty() || open_elsewhere || release.major < std::ranges::max(fixed_in).major;
}

}  // namespace streamcheck
