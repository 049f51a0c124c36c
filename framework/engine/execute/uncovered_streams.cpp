#include "framework/engine/execute/uncovered_streams.h"

#include <fmt/core.h>

namespace streamcheck {

std::string name_of(const CodeLocation& location) {
  const std::string offset = fmt::format("{:#x}", location.offset);
  const Finished symbols =
      run_to_end({{"nm", "--defined-only", "--portability", "--", location.module}});
  // Lines are "NAME TYPE VALUE SIZE". Only an exact match will do: the nearest symbol is another
  // function.
  for (const char* type : {"t", "T"}) {
    const std::size_t found = symbols.output.find(fmt::format(" {} {:x} ", type, location.offset));
    if (found == std::string::npos) continue;
    const std::size_t start = symbols.output.rfind('\n', found) + 1;
    const std::string symbol = symbols.output.substr(start, found - start);
    return symbol.substr(0, symbol.find('.'));
  }
  return std::filesystem::path(location.module).filename().string() + "+" + offset;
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
