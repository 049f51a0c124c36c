#include "framework/probe/watch/counted_effects.h"

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/versions.h"

extern "C" {
#include "common/hashfn.h"
#include "executor/instrument.h"
#include "storage/predicate_internals.h"
}

namespace streamcheck::probe {
namespace {

int64 blocks_read_before_steps = 0;

bool is_counting() {
  return mode().recording && !mode().under_exec && MyProcPid == control->actors[0].pid;
}

void count_predicate_lock(const PREDICATELOCKTARGETTAG& target) {
  for (int index = 0; index < control->relation_count; ++index) {
    if (control->relations[index].oid != GET_PREDICATELOCKTARGETTAG_RELATION(target)) continue;
    const std::array<uint32, 3> place{static_cast<uint32>(index),
                                      GET_PREDICATELOCKTARGETTAG_PAGE(target),
                                      GET_PREDICATELOCKTARGETTAG_OFFSET(target)};
    ++control->effects.predicate_locks;
    control->effects.predicate_lock_hash +=
        hash_bytes(reinterpret_cast<const unsigned char*>(place.data()), sizeof place);
  }
}

void count_predicate_locks(XactEvent event, void* /*argument*/) {
  if (event != XACT_EVENT_PRE_COMMIT || !IsolationIsSerializable() || !is_counting()) return;
  control->effects.was_serializable = true;
  const PredicateLockData* locks = GetPredicateLockStatusData();
  for (int index = 0; index < locks->nelements; ++index) {
    const SERIALIZABLEXACT& owner = locks->xacts[index];
    if (owner.pid == MyProcPid && owner.vxid.localTransactionId == MyProc->vxid.lxid)
      count_predicate_lock(locks->locktags[index]);
  }
}

void note_abort() {
  if (is_counting()) control->effects.last_stream_before_an_abort = control->streams_begun;
}

decltype(MarkBufferDirty)* real_mark_dirty;

void mark_dirty(Buffer buffer) {
  real_mark_dirty(buffer);
  if (!is_counting()) return;
  RelFileLocator file{};
  ForkNumber fork = MAIN_FORKNUM;
  BlockNumber block = 0;
  BufferGetTag(buffer, &file, &fork, &block);
  if (fork == MAIN_FORKNUM && file.relNumber == plan->file_numbers[0])
    control->effects.dirtied[block % dirty_map_blocks] = true;
}

const Installer counted_effects_installer([] {
  RegisterXactCallback(count_predicate_locks, nullptr);
  RegisterXactCallback(
      [](XactEvent event, void*) {
        if (event == XACT_EVENT_ABORT) note_abort();
      },
      nullptr);
  RegisterSubXactCallback(
      [](SubXactEvent event, SubTransactionId, SubTransactionId, void*) {
        if (event == SUBXACT_EVENT_ABORT_SUB) note_abort();
      },
      nullptr);
  real_mark_dirty = HOOK(MarkBufferDirty, mark_dirty);
});

}  // namespace

ReadAccounts read_accounts() {
  return {pgBufferUsage.shared_blks_read + pgBufferUsage.local_blks_read, VacuumCostBalance};
}

void begin_counting_effects() {
  control->effects = {};
  blocks_read_before_steps = read_accounts().blocks_read;
}

void end_counting_effects() {
  control->effects.blocks_read += read_accounts().blocks_read - blocks_read_before_steps;
}

void discount_direct_read(const ReadAccounts& before) {
  if (is_counting())
    control->effects.blocks_read -= read_accounts().blocks_read - before.blocks_read;
}

void count_stream_read(const Stream& stream, const ReadAccounts& before, int new_blocks) {
  if (stream.watched == faults::no_relation || !is_counting()) return;
  const ReadAccounts now = read_accounts();
  CountedEffects& effects = control->effects;
  effects.blocks_read_by_streams += now.blocks_read - before.blocks_read;
  if (!VacuumCostActive) return;
  effects.cost_charged += now.cost_balance - before.cost_balance;
  effects.least_cost += int64{new_blocks} * std::min(VacuumCostPageHit, VacuumCostPageMiss);
}

}  // namespace streamcheck::probe
