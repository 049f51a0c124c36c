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
  // With --sql or --tap, in place of a report: the script or, if that is refused, the case in
  // words.
  std::string exported;
};
Replayed replay_command(const Options& options);

// Gives a line that says what is ready.
std::string setup_command(const Options& options);

}  // namespace streamcheck
