#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// Starts a background worker and waits for its end. Meanwhile, each worker that connects to a
// database stands in for the operation: it has this session's I/O settings, passes the gates and is
// counted. Raises the first error and the first warning that any worker had.
void run_background_worker(const char* library, const char* function);

// In such a worker, before it does anything that may fail.
void relay_messages_to_the_operation();

}  // namespace streamcheck::probe
