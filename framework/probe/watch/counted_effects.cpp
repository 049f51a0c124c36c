#include "framework/probe/watch/counted_effects.h"

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "executor/instrument.h"
#include "pgstat.h"
#include "storage/predicate.h"
}

namespace streamcheck::probe {
namespace {

int64 blocks_read_before_steps = 0;

bool is_counting() {
  return mode().recording && !mode().under_exec && MyProcPid == control->actors[0].pid;
}

void note_abort() {
  if (is_counting()) control->effects.last_stream_before_an_abort = control->streams_begun;
}

void note_checksum_failure() {
  control->effects.counted_a_checksum_failure = true;
}

decltype(CheckForSerializableConflictOut)* real_check_for_a_conflict;

void check_for_a_conflict(Relation relation, TransactionId writer, Snapshot snapshot) {
  if (is_counting() && watched_index(relation->rd_locator) != faults::no_relation)
    control->effects.checked_for_a_conflict = true;
  real_check_for_a_conflict(relation, writer, snapshot);
}

const Installer counted_effects_installer([] {
  real_check_for_a_conflict = HOOK(CheckForSerializableConflictOut, check_for_a_conflict);
  hook_after<note_checksum_failure>("pgstat_report_checksum_failures_in_db",
                                    pgstat_report_checksum_failures_in_db);
#if PG_VERSION_NUM < 180000
  hook_after<note_checksum_failure>("pgstat_report_checksum_failure",
                                    pgstat_report_checksum_failure);
#endif
  RegisterXactCallback(
      [](XactEvent event, void*) {
        if (event == XACT_EVENT_ABORT) note_abort();
      },
      nullptr);
  RegisterSubXactCallback(
      [](SubXactEvent event, SubTransactionId, SubTransactionId, void*) {
        if (event != SUBXACT_EVENT_ABORT_SUB) return;
        note_abort();
        control->effects.caught_an_error |= is_counting();
      },
      nullptr);
});

}  // namespace

ReadAccounts read_accounts() {
  return {pgBufferUsage.shared_blks_read + pgBufferUsage.local_blks_read,
          pgBufferUsage.shared_blks_hit + pgBufferUsage.local_blks_hit, VacuumCostBalance};
}

void begin_counting_effects() {
  control->effects = {};
  ++control->runs_begun;
  blocks_read_before_steps = read_accounts().blocks_read;
}

void end_counting_effects() {
  control->effects.blocks_read += read_accounts().blocks_read - blocks_read_before_steps;
}

void count_direct_read(const ReadAccounts& before, Relation relation, ForkNumber fork) {
  if (!is_counting()) return;
  CountedEffects& effects = control->effects;
  effects.blocks_read -= read_accounts().blocks_read - before.blocks_read;
  const bool is_watched = watched_index(relation->rd_locator) != faults::no_relation;
  // What a lookup in a catalog costs depends on all that the cluster has done before.
  if (!is_watched && RelationGetRelid(relation) >= FirstNormalObjectId) ++effects.other_visits;
  if (is_watched && fork != MAIN_FORKNUM) ++effects.map_visits;
}

void count_stream_read(const Stream& stream, const ReadAccounts& before, int new_blocks) {
  if (stream.watched == faults::no_relation || !is_counting()) return;
  const ReadAccounts now = read_accounts();
  CountedEffects& effects = control->effects;
  effects.blocks_read_by_streams += now.blocks_read - before.blocks_read;
  effects.hits_of_streams += now.hits - before.hits;
  if (!VacuumCostActive) return;
  effects.cost_charged += now.cost_balance - before.cost_balance;
  effects.least_cost += int64{new_blocks} * std::min(VacuumCostPageHit, VacuumCostPageMiss);
}

}  // namespace streamcheck::probe
