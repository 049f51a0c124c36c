// Refuses early what would otherwise fail only at the first finding, or at the end.
#pragma once

#include "framework/commands/options.h"

namespace streamcheck {

void require_writable_outputs(const Options& options);
void require_writable_report(const std::filesystem::path& file);

}  // namespace streamcheck
