#include "framework/probe/simulate/events.h"

#include "framework/probe/driver_link.h"
#include "framework/probe/fixtures/buffer_pool.h"
#include "framework/probe/simulate/cache_flushes.h"
#include "framework/probe/simulate/turns.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/callback_origins.h"
#include "framework/probe/watch/stream.h"

extern "C" {
#include "postmaster/autovacuum.h"
}

namespace streamcheck::probe {
namespace {

// Longer than the intervals at which loops look for waiters on their lock, such as VACUUM's 20 ms.
constexpr long stall_us = 25'000;

struct FailsafeAges {
  int failsafe_age;
  int freeze_max_age;
  bool lowered;
};
FailsafeAges saved_ages;

// Stands in for the 105,000 transactions that the lowest legal settings would need.
void bring_on_failsafe() {
  if (!saved_ages.lowered) saved_ages = {vacuum_failsafe_age, autovacuum_freeze_max_age, true};
  vacuum_failsafe_age = 0;
  autovacuum_freeze_max_age = 0;
}

void run_event(int index, const BlockGate& event, Stream* handed_by) {
  TraceRecord record{};
  record.mark = Mark::event;
  record.relation = event.relation;
  record.block = event.block;
  record.count = static_cast<std::int16_t>(index);

  switch (event.action) {
    case EventAction::pass_turn:
      // The driver records what comes of it.
      return park_at_gate(index);
    case EventAction::cancel:
      if (!INTERRUPTS_CAN_BE_PROCESSED()) return;
      log_record(record);
      // Raised here, as a pending interrupt would be noticed at different places on the two sides.
      ereport(ERROR, (errcode(ERRCODE_QUERY_CANCELED), errmsg("canceled by a streamcheck event")));
    case EventAction::evict:
      evict_unpinned(plan->file_numbers[event.relation]);
      break;
    case EventAction::stall:
      pg_usleep(stall_us);
      break;
    case EventAction::failsafe:
      bring_on_failsafe();
      break;
    case EventAction::end_stream:
      // The server's own consumers rightly take any InvalidBuffer for the end.
      if (handed_by == nullptr || !is_bundled_callback(handed_by->callback)) return;
      handed_by->must_end_early = true;
      break;
  }
  log_record(record);
}

}  // namespace

void run_events_at(std::int8_t relation, BlockNumber block, Stream* handed_by) {
  if (is_a_helper()) return;
  await_turn();
  flush_caches_soon();
  for (int index = 0; index < control->gate_count; ++index) {
    BlockGate& gate = control->gates[index];
    const bool here = !gate.is_at_staging && gate.relation == relation && gate.block == block &&
                      gate.actor == actor_of(MyProc);
    if (here && gate.visits_left > 0 && --gate.visits_left == 0) run_event(index, gate, handed_by);
  }
}

void pass_staged_gates(std::int8_t relation, BlockNumber first, BlockNumber count) {
  for (int index = 0; index < control->gate_count && !is_a_helper(); ++index) {
    BlockGate& gate = control->gates[index];
    const bool here = gate.is_at_staging && gate.relation == relation &&
                      gate.block - first < count && gate.actor == actor_of(MyProc);
    if (here && gate.visits_left > 0 && --gate.visits_left == 0) park_at_gate(index);
  }
}

void forget_events() {
  if (!saved_ages.lowered) return;
  vacuum_failsafe_age = saved_ages.failsafe_age;
  autovacuum_freeze_max_age = saved_ages.freeze_max_age;
  saved_ages.lowered = false;
}

}  // namespace streamcheck::probe
