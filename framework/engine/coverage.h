// The states of a stream that the monitor can tell from outside.
#pragma once

#include <bitset>

#include "framework/model/summary.h"

namespace streamcheck {

using StreamStates = std::bitset<stream_state_names.size()>;

// Of the streamified side, in all its runs.
StreamStates stream_states_of(const Trial& trial);

}  // namespace streamcheck
