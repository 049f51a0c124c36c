// Each command gives the program's exit status, or throws CannotTest.
#pragma once

#include "framework/cli/options.h"

namespace streamcheck {

inline constexpr int status_held = 0;
inline constexpr int status_finding = 1;
inline constexpr int status_cannot_test = 2;

int run_command(const Options& options);
int replay_command(const Options& options);
int fuzz_command(const Options& options);
int merge_command(const Options& options);
int exec_command(const Options& options);
int bench_command(const Options& options);
int list_command(const Options& options);
int setup_command(const Options& options);

}  // namespace streamcheck
