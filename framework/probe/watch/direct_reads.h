#pragma once

#include "framework/probe/server_api.h"

namespace streamcheck::probe {

// ReadBufferExtended(), without counting as a visit by the code under test.
Buffer read_unobserved(Relation relation, ForkNumber fork, BlockNumber block,
                       BufferAccessStrategy strategy);

}  // namespace streamcheck::probe
