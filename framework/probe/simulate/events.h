#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// Called once the consumer has this block pinned, and before it looks at it.
void run_events_at(std::int8_t relation, BlockNumber block, struct Stream* handed_by);

// Undoes what events have done to this backend's settings.
void forget_events();

// For a read that is staged and not yet submitted.
void pass_staged_gates(std::int8_t relation, BlockNumber first, BlockNumber count);

}  // namespace streamcheck::probe
