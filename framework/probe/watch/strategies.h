// Which strategy a stream ought to be reading with.
#pragma once

#include "framework/probe/watch/stream.h"

namespace streamcheck::probe {

// The consumer's strategy now, or else the one given to the stream.
BufferAccessStrategy current_strategy(const Stream& stream);

StrategyUse classify_strategy(const Stream& stream, BufferAccessStrategy used);

// From now on the stream must follow this scan's strategy.
void follow_scan(ReadStream* real, HeapScanDesc scan);

void describe_strategy(BufferAccessStrategy strategy, TraceRecord& record);

}  // namespace streamcheck::probe
