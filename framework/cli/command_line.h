#pragma once

namespace streamcheck {

// Prepares the process, runs the command, and turns whatever it throws into an exit status.
int run_command_line(int argc, char** argv);

}  // namespace streamcheck
