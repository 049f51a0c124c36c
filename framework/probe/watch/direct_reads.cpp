// Reads that bypass streams. They are the legacy code's counterpart of a hand-over, so they are
// recorded and trigger events alike.

#include "framework/probe/watch/direct_reads.h"

#include "framework/probe/bundled/range_loop.h"
#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/simulate/call_faults.h"
#include "framework/probe/simulate/events.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/batch_mode.h"
#include "framework/probe/watch/callback_origins.h"
#include "framework/probe/watch/counted_effects.h"
#include "framework/probe/watch/meetings.h"
#include "framework/probe/watch/object_uses.h"
#include "framework/probe/watch/pacing.h"
#include "framework/probe/watch/strategies.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "catalog/pg_am_d.h"
}

namespace streamcheck::probe {
namespace {

decltype(ReadBufferExtended)* real_read;
std::array<Pace, faults::max_relations> pace_at_last_visit;

// An SP-GiST insertion starts again whenever it sees an interrupt pending, and would never end.
bool can_be_paced(Relation relation, BufferAccessStrategy strategy) {
  return relation->rd_rel->relam != SPGIST_AM_OID || strategy != nullptr;
}

Buffer discounted_read(Relation relation, ForkNumber fork, BlockNumber block,
                       ReadBufferMode read_mode, BufferAccessStrategy strategy) {
  const ReadAccounts before = read_accounts();
  const Buffer buffer = real_read(relation, fork, block, read_mode, strategy);
  count_direct_read(before, relation, fork);
  return buffer;
}

Buffer visit(Relation relation, ForkNumber fork, BlockNumber block, ReadBufferMode read_mode,
             BufferAccessStrategy strategy, void* caller) {
  note_direct_read_of(relation);
  if (!RelationUsesLocalBuffers(relation)) note_call_that_may_block(BlockingCall::page_read);
  if (fork != MAIN_FORKNUM) return discounted_read(relation, fork, block, read_mode, strategy);
  if (!mode().recording || read_mode != RBM_NORMAL || block == P_NEW)
    return real_read(relation, fork, block, read_mode, strategy);
  const std::int8_t watched = watched_index(relation->rd_locator);
  const bool is_paced = watched != faults::no_relation && can_be_paced(relation, strategy);
  const Pace pace_at_call = is_paced ? leave_consumer() : Pace{};
  record_meeting(watched, block, 1);
  const Buffer buffer = discounted_read(relation, fork, block, read_mode, strategy);
  TraceRecord record{};
  record.mark = Mark::visit;
  record.relation = watched_index(relation);
  record.block = block;
  if (record.relation != faults::no_relation) {
    record.caller = register_caller(caller);
    record.temporary = RelationUsesLocalBuffers(relation);
    record.permanent = is_permanent(buffer);
    record.in_callback = is_in_a_callback();
    describe_strategy(strategy, record);
    if (is_paced) describe_pace(pace_at_last_visit[watched], pace_at_call, record);
    log_record(record);
    pass_moment(Moment::block);
    run_events_at(record.relation, block, nullptr);
  }
  if (is_paced) pace_at_last_visit[watched] = enter_consumer();
  return buffer;
}

Buffer read_extended(Relation relation, ForkNumber fork, BlockNumber block,
                     ReadBufferMode read_mode, BufferAccessStrategy strategy) {
  if (fork == MAIN_FORKNUM && read_mode == RBM_NORMAL) {
    const Buffer streamed = answer_from_range_loop(relation, block, strategy);
    if (streamed != InvalidBuffer) return streamed;
  }
  return visit(relation, fork, block, read_mode, strategy, __builtin_return_address(0));
}

// Hooked apart because some builds inline the extended form into it, and no block loop uses it.
Buffer read_plain(Relation relation, BlockNumber block) {
  return visit(relation, MAIN_FORKNUM, block, RBM_NORMAL, nullptr, __builtin_return_address(0));
}

const Installer direct_reads_installer([] {
  real_read = HOOK(ReadBufferExtended, read_extended);
  HOOK(ReadBuffer, read_plain);
});

}  // namespace

Buffer read_unobserved(Relation relation, ForkNumber fork, BlockNumber block,
                       BufferAccessStrategy strategy) {
  return real_read(relation, fork, block, RBM_NORMAL, strategy);
}

}  // namespace streamcheck::probe
