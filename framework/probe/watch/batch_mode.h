// Under READ_STREAM_USE_BATCHING, reads may be staged and not yet submitted while the callback
// runs. This notes a call by which it could then block, whether or not it does.
#pragma once

#include "framework/probe/watch/stream.h"

namespace streamcheck::probe {

void note_call_that_may_block(BlockingCall call);

}  // namespace streamcheck::probe
