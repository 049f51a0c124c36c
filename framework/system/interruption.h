#pragma once

namespace streamcheck {

// From now on, the first SIGINT, SIGTERM or SIGHUP asks the program to wind down.
void catch_interruptions();

// Throws Interrupted once one has arrived. Every loop that waits calls this.
void stop_if_interrupted();

// The exit status that a shell gives a program killed by that signal.
int interrupted_status();

}  // namespace streamcheck
