#pragma once

namespace streamcheck {

// Parses the arguments, runs the command that they name and gives its exit status.
int dispatch(int argc, char** argv);

}  // namespace streamcheck
