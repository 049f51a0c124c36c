// Where a command's result goes.
#pragma once

#include "framework/cli/options.h"
#include "framework/model/summary.h"

namespace streamcheck {

// Refuse early what would otherwise fail only at the first finding, or at the end.
void require_writable_outputs(const Options& options);
void require_writable_report(const std::filesystem::path& file);

void write_junit(const Summary& summary, const Options& options);

// Prints the summary as the options ask, and gives the exit status.
int conclude(const Summary& summary, const Options& options);

// A result that a full disk has swallowed is no pass.
void flush_standard_output();

}  // namespace streamcheck
