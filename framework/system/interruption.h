#pragma once

namespace streamcheck {

// From now on, the first SIGINT, SIGTERM or SIGHUP asks the program to wind down.
void catch_interruptions();

// For a command that has no server to stop, and whose writes are atomic.
void end_at_interruptions();

// A write beyond `ulimit -f` then fails with EFBIG.
void survive_the_file_size_limit();

// Throws Interrupted once one has arrived. Every loop that waits calls this.
void stop_if_interrupted();

// The exit status that a shell gives a program killed by that signal.
int interrupted_status();

}  // namespace streamcheck
