#include "framework/probe/bundled/range_loop.h"

#include "framework/probe/bundled/block_range.h"
#include "framework/probe/hooks/hook.h"

namespace streamcheck::probe {
namespace {

decltype(RelationGetNumberOfBlocksInFork)* real_measure;

struct ActiveLoop {
  RangeLoop loop;
  Oid relation;                 // InvalidOid while no loop is expected
  BlockNumber measured_blocks;  // the loop's own measurement; a second one could see growth
  BlockRange range;
  ReadStream* stream;
};
ActiveLoop active;

bool is_measured_by_loop(Relation relation, ForkNumber fork) {
  return RelationGetRelid(relation) == active.relation && fork == MAIN_FORKNUM &&
         active.stream == nullptr;
}

// The slips of a patch author, as mutants of each target.
bool slips(const char* how) {
  return mode().mutant[0] != '\0' && mutant(psprintf("%s-%s", active.loop.target, how));
}

BlockNumber measure(Relation relation, ForkNumber fork) {
  const BlockNumber blocks = real_measure(relation, fork);
  if (!is_measured_by_loop(relation, fork)) return blocks;
  active.measured_blocks = blocks - (slips("drops-last-block") ? 1 : 0);
  return active.measured_blocks;
}

void begin_stream(Relation relation, BufferAccessStrategy strategy) {
  const RangeLoop& loop = active.loop;
  const int shift = slips("starts-a-block-late") ? 1 : 0;
  active.range = {loop.first_block + shift, active.measured_blocks + shift};
  const int flags = loop.flags & ~(slips("forgets-maintenance-flag") ? READ_STREAM_MAINTENANCE : 0);
  active.stream =
      read_stream_begin_relation(flags, slips("forgets-strategy") ? nullptr : strategy, relation,
                                 MAIN_FORKNUM, next_block_in_range, &active.range, 0);
}

// An error leaves the server's function without passing end_range_loop().
const Installer range_loop_installer([] {
  real_measure = HOOK(RelationGetNumberOfBlocksInFork, measure);
  RegisterXactCallback([](XactEvent, void*) { end_range_loop(); }, nullptr);
  RegisterSubXactCallback(
      [](SubXactEvent, SubTransactionId, SubTransactionId, void*) { end_range_loop(); }, nullptr);
});

}  // namespace

void begin_range_loop(const RangeLoop& loop, Oid relation) {
  active = {};

  active.loop = loop;
  active.relation = relation;
}

void end_range_loop() {
  active = {};
}

Buffer answer_from_range_loop(Relation relation, BlockNumber block, BufferAccessStrategy strategy) {
  if (RelationGetRelid(relation) != active.relation) return InvalidBuffer;
  if (active.stream == nullptr) {
    if (block != active.loop.first_block || block >= active.measured_blocks) return InvalidBuffer;
    begin_stream(relation, strategy);
  }
  const Buffer buffer = next_buffer_or_error(active.stream, relation, block);
  if (block + 1 == active.measured_blocks) {
    end_exhausted_stream(active.stream, relation);
    end_range_loop();
  }
  return buffer;
}

}  // namespace streamcheck::probe
