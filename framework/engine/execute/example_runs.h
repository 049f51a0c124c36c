// Runs of a target's example that come before its first case.
#pragma once

#include "framework/engine/execute/single_run.h"

namespace streamcheck {

Run run_example(ReusedCluster& reused, const Case& example, const Target& target, const Side& side,
                const RunOptions& options, const Run* earlier_run = nullptr);

struct ExampleCheck {
  Run by_legacy;
  std::optional<SqlError> unsteady_error;  // one that is not the user's doing
};

// A user's SQL may fail, call now(), or change a fixture that is reused. Each would look like a bug
// of the server's, or go unnoticed, so this throws TargetBroken with the file and line.
ExampleCheck check_users_example(ReusedCluster& reused, const Case& example, const Target& target,
                                 const RunOptions& options);

// Runs each of a user's events and actors once, so that a broken one is refused even if no case
// comes to it.
void try_events_and_actors(ReusedCluster& reused, const Target& target, const SideChoice& choice);

// A user's operation may depend on its session in ways that a second backend does not share.
bool gives_the_same_in_a_copy(ReusedCluster& reused, const Target& target,
                              const TraceRecord& visit);

}  // namespace streamcheck
