#pragma once

#include "framework/commands/options.h"
#include "framework/engine/execute/executor.h"
#include "framework/engine/judge/known_bugs.h"

namespace streamcheck {

// Set-up messages go to standard error.
void announce(const std::string& message);

// The installs of --pg and --baseline, made ready for these targets.
class ChosenServers {
 public:
  ChosenServers(const Options& options, const Targets& targets, const Patch* patch = nullptr);

  [[nodiscard]] Servers servers() const { return {tested_, baseline_ ? &*baseline_ : nullptr}; }

  [[nodiscard]] Builds builds() const;

  // Those of --io-method, or all that the server under test offers.
  [[nodiscard]] const std::vector<std::string>& io_methods() const { return io_methods_; }

  // A saved case runs under its own I/O method if that is among the chosen, else under the first.
  [[nodiscard]] Case adapted(Case saved) const;

 private:
  Server tested_;
  std::optional<Server> baseline_;
  std::vector<std::string> io_methods_;
};

}  // namespace streamcheck
