// Fills Control::effects.
#pragma once

#include "framework/probe/watch/stream.h"

namespace streamcheck::probe {

void begin_counting_effects();
void end_counting_effects();

// The server's own counters at one time.
struct ReadAccounts {
  int64 blocks_read;
  int64 hits;
  int cost_balance;
};
ReadAccounts read_accounts();

void count_direct_read(const ReadAccounts& before, Relation relation, ForkNumber fork);

// After a call of the buffer manager by this stream, which gave it `new_blocks` more.
void count_stream_read(const Stream& stream, const ReadAccounts& before, int new_blocks);

}  // namespace streamcheck::probe
