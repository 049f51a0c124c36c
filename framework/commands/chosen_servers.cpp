#include "framework/commands/chosen_servers.h"

#include <fmt/format.h>

namespace streamcheck {

void announce(const std::string& message) {
  fmt::print(stderr, "streamcheck: {}\n", message);
}

ChosenServers::ChosenServers(const Options& options, const Targets& targets, const Patch* patch)
    : tested_(find_install(options.pg, announce), targets, announce, patch, options.settings),
      io_methods_(tested_.io_methods()) {
  for (const std::string& method : options.io_methods) {
    if (std::ranges::count(io_methods_, method) > 0) continue;
    throw CannotTest(
        fmt::format("--io-method {} is not available: {}", method, tested_.notes().back()),
        fmt::format("Use one of: {}.", fmt::join(io_methods_, ", ")));
  }
  std::erase_if(io_methods_, [&](const std::string& method) {
    return !options.io_methods.empty() && std::ranges::count(options.io_methods, method) == 0;
  });
  if (!options.baseline.empty())
    baseline_.emplace(find_install(options.baseline, announce), targets, announce, nullptr,
                      options.settings);
}

Builds ChosenServers::builds() const {
  return {tested_.install().release, tested_.has_assertions(),
          baseline_ ? std::optional(baseline_->install().release) : std::nullopt,
          baseline_ && baseline_->has_assertions()};
}

Case ChosenServers::adapted(Case saved) const {
  if (std::ranges::count(io_methods_, saved.io_method) == 0) saved.io_method = io_methods_.front();
  return saved;
}

}  // namespace streamcheck
