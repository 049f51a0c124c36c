// One side's way through a script: fixture, steps under the monitor, observations.
#pragma once

#include "framework/engine/execute/probe_input.h"
#include "framework/engine/execute/reused_cluster.h"

namespace streamcheck {

enum class RunKind { clean, faulted, retry };

// Lets `replay --wait` hold the streamified side before a step.
using StepHook = std::function<void(RunKind, std::size_t step, int backend_pid)>;

struct RunOptions {
  std::chrono::milliseconds hang_timeout = default_hang_timeout;
  StepHook before_step;
};

struct RunInput {
  const Case& tested;
  const Target& target;
  const Script& script;
  Side side;
  RunOptions options;
};

// A crash or a hang is part of the result.
Run execute_run(ReusedCluster& reused, const RunInput& input, RunKind kind);

// Applies the case's session settings, binds its relations and, if asked, sets up the cache.
void prepare_steps(ReusedCluster& reused, const RunInput& input, bool resets_cache);

}  // namespace streamcheck
