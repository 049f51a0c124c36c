#pragma once

#include "framework/model/finding.h"
#include "framework/model/outcome.h"
#include "framework/model/target.h"

namespace streamcheck {

using SettingTexts = std::map<std::string, std::string>;

struct StockServer {
  std::string version;
  SettingTexts start_settings;
  SettingTexts settings_before_set_up;  // which the set-up may change
  SettingTexts settings_before_steps;
  std::string function_definitions;  // all that streamcheck adds to a cluster
};

// A script that shows the failure on a server without streamcheck. Throws CannotTest, with the
// reason, if it needs anything that SQL cannot do.
std::string psql_script(const Trial& trial, const Target& target, const Failure& failure,
                        const StockServer& server);

}  // namespace streamcheck
