#pragma once

#include "framework/server/server_environment.h"

namespace streamcheck {

// Fills the environment's template folder with a new cluster.
void initialise_template(const ServerEnvironment& environment);

}  // namespace streamcheck
