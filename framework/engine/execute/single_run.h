// One side's way through a script: fixture, steps under the monitor, observations.
#pragma once

#include "framework/engine/execute/probe_input.h"
#include "framework/engine/execute/reused_cluster.h"

namespace streamcheck {

enum class RunKind { clean, faulted, retry };

// Lets `replay --wait` hold the streamified side before a step.
using StepHook = std::function<void(RunKind, std::size_t step, int backend_pid)>;

struct RunOptions {
  Seconds statement_limit = default_statement_limit;
  StepHook before_step;
  bool watches_the_patch =
      false;  // the steps run with breakpoints on its points, and their calls are listed
  const Breakage* breakage = nullptr;  // during the steps
  bool keeps_pages = false;            // in full, and not as digests
  bool flushes_first = false;          // a checkpoint comes before the steps
};

struct RunInput {
  const Case& tested;
  const Target& target;
  const Script& script;
  Side side;
  RunOptions options;
  // A run of the same case that came to its end, and so shows how long a step may take.
  const Run* earlier_run = nullptr;
  bool follows_schedule = false;    // in the faulted run
  const Run* failed_run = nullptr;  // the first try, in a retry
  Number try_number = 1;
};

// A crash or a hang is part of the result. A machine under load also causes some, so a clean run
// that has one of those is made again.
Run execute_clean_run(ReusedCluster& reused, const RunInput& input);

Run execute_run(ReusedCluster& reused, const RunInput& input, RunKind kind);

std::string session_settings_sql(const ReusedCluster& reused, const RunInput& input);

// Applies the case's session settings, binds its relations and, if asked, sets up the cache.
void prepare_steps(ReusedCluster& reused, const RunInput& input, bool resets_cache,
                   bool for_aftermath = false);

}  // namespace streamcheck
