// A compiler may inline or clone a function that the probe hooks. The hook is then blind.
#pragma once

#include "framework/server/sessions.h"

namespace streamcheck {

// Without a statement, it is enough that the server's code has a call of each.
struct HookExercise {
  std::string sql;
  std::vector<std::string> hooks;  // of which a release may lack some
};

// In order, since they share a table. A bundled implementation's hooks are shown by its example.
const std::vector<HookExercise>& hook_exercises();

std::set<std::string> blind_hooks(Cluster& cluster, Sessions& sessions,
                                  const std::vector<HookExercise>& exercises);

// Without these no stream can be followed at all.
void require_hooks_to_see_a_scan(Cluster& cluster, Sessions& sessions);

}  // namespace streamcheck
