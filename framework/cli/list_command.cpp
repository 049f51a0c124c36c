#include <fmt/core.h>

#include "framework/cli/commands.h"
#include "framework/report/listing.h"
#include "properties/all.h"
#include "targets/all.h"

namespace streamcheck {

int list_command(const Options& options) {
  fmt::print("{}",
             (options.json ? json_listing : terminal_listing)(all_targets(), all_properties()));
  return status_held;
}

}  // namespace streamcheck
