#pragma once

#include "framework/engine/execute/single_run.h"

namespace streamcheck {

// Gives each of the case's further actors a backend with the operation's settings.
std::vector<ActorRun> prepare_actors(ReusedCluster& reused, const RunInput& input);

}  // namespace streamcheck
