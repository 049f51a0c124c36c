// What sets an execution apart: its states, steps, options, settings, faults, events and actors.
#pragma once

#include <bitset>

#include "framework/model/outcomes/outcome.h"

namespace streamcheck {

// Hashed, so two may share a bit.
using Traits = std::bitset<2048>;

Traits traits_of(const Execution& execution);

}  // namespace streamcheck
