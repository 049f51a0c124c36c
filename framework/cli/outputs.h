// Calls a command, prints its result as the options ask, and gives the exit status.
#pragma once

#include "framework/commands/options.h"

namespace streamcheck {

inline constexpr int status_held = 0;
inline constexpr int status_finding = 1;
inline constexpr int status_cannot_test = 2;
inline constexpr int status_skip_in_bisect = 125;

int show_run(const Options& options);
int show_replay(const Options& options);
int show_fuzz(const Options& options);
int show_merge(const Options& options);
int show_exec(const Options& options);
int show_bench(const Options& options);
int show_list(const Options& options);
int show_setup(const Options& options);

void print_problem(const Problem& problem);

}  // namespace streamcheck
