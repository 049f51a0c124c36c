#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// For a stream that is being begun, on any path. It looks closely only where the flag is in doubt.
Work kind_of_work(bool has_maintenance_flag);

bool is_running(ProgressCommandType command);

}  // namespace streamcheck::probe
