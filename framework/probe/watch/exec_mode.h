// What only `exec` needs, where there is no script to say which statement runs or what is cached.
#pragma once

#include "framework/probe/watch/stream.h"

namespace streamcheck::probe {

// Numbers the statements that use this stream, and logs the text of each.
std::uint16_t current_statement(const Stream& stream);

// Evicts about two thirds of a relation that is about to be streamed, so that its reads are split.
void evict_ahead_of(const Stream& stream);

}  // namespace streamcheck::probe
