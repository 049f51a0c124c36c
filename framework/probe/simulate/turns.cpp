#include "framework/probe/simulate/turns.h"

#include <sys/eventfd.h>

#include <bit>

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/simulate/call_faults.h"
#include "framework/probe/simulate/events.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/batch_mode.h"
#include "framework/probe/watch/watched_relations.h"

namespace streamcheck::probe {
namespace {

// The backend whose read this I/O worker is making.
const PGPROC* reading_for = nullptr;

faults::ReadOwner owner_of_read(const void* into) {
  const std::int8_t actor = actor_of(reading_for != nullptr ? reading_for : MyProc);
  const bool is_a_buffer = into >= BufferBlocks && into < BufferBlocks + Size{BLCKSZ} * NBuffers;
  return {actor, actor == event_actor, reading_for != nullptr, !is_a_buffer};
}

#if SERVER_HAS_AIO
extern "C" [[gnu::visibility("default")]] void pgaio_io_perform_synchronously(PgAioHandle* io);
decltype(pgaio_io_perform_synchronously)* real_perform;
extern "C" [[gnu::visibility("default")]] void pgaio_io_reopen(PgAioHandle* io);
decltype(pgaio_io_reopen)* real_reopen;
decltype(pgaio_io_acquire_nb)* real_acquire_handle;
decltype(pgaio_wref_wait)* real_wait_for_io;
decltype(smgrstartreadv)* real_start_read;

void perform(PgAioHandle* io) {
  if (AmIoWorkerProcess()) reading_for = GetPGProcByNumber(pgaio_io_get_owner(io));
  // A backend reads for itself, while it submits, what does not fit into the workers' queue. It
  // also does when a worker has the queue's lock, which one with a held read has not.
  if (has_io_workers() && !AmIoWorkerProcess() && plan->holds.every_read && CritSectionCount > 0)
    control->effects.found_the_worker_queue_full = true;
  real_perform(io);
}

void reopen(PgAioHandle* io) {
  reading_for = GetPGProcByNumber(pgaio_io_get_owner(io));
  close_files_once_in_a_run();
  real_reopen(io);
}

PgAioHandle* acquire_handle(ResourceOwnerData* owner, PgAioReturn* result) {
  PgAioHandle* io = real_acquire_handle(owner, result);
  if (io == nullptr && mode().recording) control->effects.ran_out_of_io_handles = true;
  return io;
}

// A held read may be released in another actor's turn, so both ways out of a read are gates.
void wait_for_io(PgAioWaitRef* io) {
  if (ActorState& me = control->actors[actor_of(MyProc)]; me.pid == MyProcPid)
    me.wait.awaited_read = std::bit_cast<decltype(me.wait.awaited_read)>(*io);
  if (plan->holds.enabled) eventfd_write(control->wake_fd, 1);
  real_wait_for_io(io);
  await_turn();
}

void start_read(PgAioHandle* io, SMgrRelation storage, ForkNumber fork, BlockNumber block,
                void** buffers, BlockNumber count) {
  real_start_read(io, storage, fork, block, buffers, count);
  // One that is only staged has not waited, so it is a gate only where the schedule says.
  if (!pgaio_have_staged()) return await_turn();
  if (fork == MAIN_FORKNUM)
    pass_staged_gates(watched_index(storage->smgr_rlocator.locator), block, count);
}
#endif

void after_a_lock() {
  note_call_that_may_block(BlockingCall::lock);
  await_turn();
}

const Installer turns_installer([] {
  // An actor whose wait for a pin or a lock ends in another's turn must not run beside that one.
  hook_after<await_turn>("ProcWaitForSignal", ProcWaitForSignal);
  hook_after<after_a_lock>("LockAcquireExtended", LockAcquireExtended);
  streamcheck_read_owner = owner_of_read;
#if SERVER_HAS_AIO
  real_perform = HOOK(pgaio_io_perform_synchronously, perform);
  real_reopen = HOOK(pgaio_io_reopen, reopen);
  real_acquire_handle = HOOK(pgaio_io_acquire_nb, acquire_handle);
  real_wait_for_io = HOOK(pgaio_wref_wait, wait_for_io);
  real_start_read = HOOK(smgrstartreadv, start_read);
#endif
});

}  // namespace

SQL_FUNCTION(streamcheck_collect_awaited_reads) {
#if SERVER_HAS_AIO
  for (const ActorState& actor : control->actors) {
    auto read = std::bit_cast<PgAioWaitRef>(actor.wait.awaited_read);
    if (actor.wait.event != 0 && actor.wait.event == actor.wait.io_completion_event)
      real_wait_for_io(&read);
  }
#endif
  PG_RETURN_VOID();
}

void await_turn() {
  if (!mode().recording) return;
  const std::int8_t me = actor_of(MyProc);
  if (control->turn == me || control->actors[me].pid != MyProcPid) return;
  control->actors[me].parked = true;
  faults::sleep_until(control->turn, [me](int actor) { return actor == me; });
  control->actors[me].parked = false;
}

void park_at_gate(int index) {
  control->turn = no_actor;
  control->reached_gate = index;
  eventfd_write(control->wake_fd, 1);
  await_turn();
}

void report_waits_to_driver() {
  WaitReport& wait = control->actors[actor_of(MyProc)].wait;
  pgstat_set_wait_event_storage(&wait.event);
  wait.io_completion_event = io_completion_wait_event();
  wait.vacuum_delay_event = WAIT_EVENT_VACUUM_DELAY;
}

}  // namespace streamcheck::probe
