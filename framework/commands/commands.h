// What each command does, from its options to its result. Any of them may throw CannotTest.
#pragma once

#include "framework/commands/options.h"
#include "framework/model/summaries/measurement.h"
#include "framework/model/summaries/summary.h"

namespace streamcheck {

Summary run_command(const Options& options);
Summary fuzz_command(const Options& options);
Summary merge_command(const Options& options);
Summary exec_command(const Options& options);
Measurements bench_command(const Options& options);

struct Replayed {
  Summary summary;
  std::string psql_script;  // with --sql, in place of a report
};
Replayed replay_command(const Options& options);

// Gives a line that says what is ready.
std::string setup_command(const Options& options);

}  // namespace streamcheck
