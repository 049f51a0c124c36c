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

// Those that no exercise shows to work. A bug may keep one statement from making a call.
std::set<std::string> blind_hooks(Cluster& cluster, Sessions& sessions,
                                  const std::vector<HookExercise>& exercises);

// Gives the blind hooks, and refuses a server whose streams cannot be followed at all. Gives none
// if an exercise fails: that is the build's bug, which the cases are there to find.
std::set<std::string> check_hooks(const class Server& server);

}  // namespace streamcheck
