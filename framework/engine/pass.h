// One side's way through a script: fixture, steps under the monitor, observations.
#pragma once

#include "framework/engine/arming.h"
#include "framework/engine/rig.h"

namespace streamcheck {

enum class Pass { clean, faulted, retry };

// Lets `replay --wait` hold the streamified side before a step.
using StepHook = std::function<void(Pass, std::size_t step, int backend_pid)>;

struct Job {
  const Case& tested;
  const Target& target;
  const Script& script;
  Side side;
  StepHook before_step;
};

// A crash or a hang is part of the result.
Run run_pass(Rig& rig, const Job& job, Pass pass);

// Applies the case's session settings, binds its relations and, if asked, sets up the cache.
void prepare_steps(Rig& rig, const Job& job, bool resets_cache);

}  // namespace streamcheck
