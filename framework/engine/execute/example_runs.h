// Runs of a target's example that come before its first case.
#pragma once

#include "framework/engine/execute/single_run.h"

namespace streamcheck {

Run run_example(ReusedCluster& reused, const Case& example, const Target& target, const Side& side);

// A user's SQL may fail, call now(), or change a fixture that is reused. Each would look like a bug
// of the server's, or go unnoticed, so this throws CannotTest with the file and line.
void require_sound_sql(ReusedCluster& reused, const Case& example, const Target& target);

// Runs each of a user's events once, so that a broken one is refused even if no case comes to it.
void try_events(ReusedCluster& reused, const Target& target);

}  // namespace streamcheck
