#pragma once

#include "framework/commands/options.h"
#include "framework/model/patch.h"

namespace streamcheck {

// Takes the diffs that a shell has put after `--patch v1-*.patch` out of the operands.
Options with_series_gathered(Options options);

// What --patch names, in the install of --pg. Gives null without that option.
std::shared_ptr<const Patch> chosen_patch(const Options& options);

}  // namespace streamcheck
