#include "framework/engine/execute/uncovered_streams.h"

#include <fmt/core.h>

#include "framework/server/symbols.h"

namespace streamcheck {

std::string name_of(const CodeLocation& location) {
  const Frames frames = frames_at({location});
  if (!frames.empty() && frames.back().function != "?") return frames.back().function;
  return fmt::format("{}+{:#x}", std::filesystem::path(location.module).filename().string(),
                     location.offset);
}

std::vector<std::string> uncovered_streams(const std::map<CodeLocation, bool>& callbacks,
                                           const std::vector<Target>& targets) {
  std::vector<std::string> names;
  for (const auto& [location, was_under_test] : callbacks) {
    if (was_under_test || location.module.ends_with("streamcheck_probe.so")) continue;
    const std::string name = name_of(location);
    const auto claims = [&](const Target& target) {
      return std::ranges::count(target.callbacks, name) > 0;
    };
    if (std::ranges::none_of(targets, claims)) names.push_back(name);
  }
  return names;
}

}  // namespace streamcheck
