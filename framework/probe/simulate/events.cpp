#include "framework/probe/simulate/events.h"

#include <sys/eventfd.h>

#include "framework/probe/driver_link.h"
#include "framework/probe/fixtures/buffer_pool.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/callback_origins.h"
#include "framework/probe/watch/stream.h"

extern "C" {
#include "access/parallel.h"
#include "postmaster/autovacuum.h"
#include "storage/procarray.h"
}

namespace streamcheck::probe {
namespace {

// Gives false if the event is still running because it waits for something that we hold.
bool await_second_backend() {
  constexpr long poll_us = 50;
  // Locks that background processes hold for a moment are gone again well before this.
  constexpr int polls_that_mean_blocked = 40;

  const volatile PGPROC* second = BackendPidGetProc(control->second_backend_pid);
  int blocked_polls = 0;
  while (control->requested_event != no_event) {
    const bool blocked = second != nullptr && is_wait_for_a_lock(second->wait_event_info);
    blocked_polls = blocked ? blocked_polls + 1 : 0;
    if (blocked_polls == polls_that_mean_blocked) return false;
    pg_usleep(poll_us);
  }
  return true;
}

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

void run_event(int index, const ArmedEvent& event, Stream* handed_by) {
  TraceRecord record{};
  record.mark = Mark::event;
  record.relation = event.relation;
  record.block = event.block;
  record.count = static_cast<std::int16_t>(index);

  switch (event.action) {
    case EventAction::second_backend:
      // It takes one at a time, so this event is lost if an earlier one is still waiting for us.
      if (!await_second_backend()) return;
      control->requested_event = index;
      eventfd_write(control->wake_fd, 1);
      record.overlapped = !await_second_backend();
      break;
    case EventAction::cancel:
      if (!INTERRUPTS_CAN_BE_PROCESSED()) return;
      log_record(record);
      // Raised here, as a pending interrupt would be noticed at different places on the two sides.
      ereport(ERROR, (errcode(ERRCODE_QUERY_CANCELED), errmsg("canceled by a streamcheck event")));
    case EventAction::evict:
      evict_unpinned(plan->file_numbers[event.relation]);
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
  for (int index = 0; index < control->event_count; ++index) {
    ArmedEvent& event = control->events[index];
    const bool here = event.relation == relation && event.block == block && !IsParallelWorker();
    if (here && event.visits_left > 0 && --event.visits_left == 0)
      run_event(index, event, handed_by);
  }
}

void forget_events() {
  if (!saved_ages.lowered) return;
  vacuum_failsafe_age = saved_ages.failsafe_age;
  autovacuum_freeze_max_age = saved_ages.freeze_max_age;
  saved_ages.lowered = false;
}

}  // namespace streamcheck::probe
