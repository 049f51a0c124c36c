// Seeded bugs that only a fault of some other call than a read shows.
#pragma once

#include "framework/probe/watch/stream.h"

namespace streamcheck::probe::mutants {

BlockNumber count_blocks(SMgrRelation storage, ForkNumber fork,
                         decltype(smgrnblocks)* real_count_blocks);
void before_a_wait(const Stream& stream);
bool callback_gives_up(const Stream& stream);
void as_an_io_worker_exits();
// In place of pass_moment(Moment::block).
void pass_moment_at(const Stream& stream, BlockNumber block);

}  // namespace streamcheck::probe::mutants
