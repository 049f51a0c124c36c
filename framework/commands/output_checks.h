// Refuses early what would otherwise fail only at the first finding, or at the end.
#pragma once

#include "framework/commands/options.h"

namespace streamcheck {

void require_writable_outputs(const Options& options);
void require_writable_report(const std::filesystem::path& file);

// Otherwise a run that is refused, or killed, would leave it to be taken for its own. A file that
// we have not written stays, and so does a symbolic link to one that we have.
void remove_earlier_report(const std::filesystem::path& file);

}  // namespace streamcheck
