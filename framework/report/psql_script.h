#pragma once

#include "framework/model/cases/target.h"
#include "framework/model/outcomes/outcome.h"
#include "framework/model/verdicts/finding.h"

namespace streamcheck {

struct StockServer {
  std::string version;
  Settings start_settings;
  Settings settings_before_set_up;  // which the set-up may change
  Settings settings_before_steps;
  std::string function_definitions;  // all that streamcheck adds to a cluster
};

// A script that shows the failure on a server without streamcheck. Throws CannotTest, with the
// reason, if it needs anything that SQL cannot do.
std::string psql_script(const Execution& execution, const Target& target, const Failure& failure,
                        const StockServer& server);

}  // namespace streamcheck
