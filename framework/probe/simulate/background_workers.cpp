#include "framework/probe/simulate/background_workers.h"

#include <sys/mman.h>

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/simulate/turns.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/counted_effects.h"

extern "C" {
#include "postmaster/bgworker.h"
#include "storage/ipc.h"
}

namespace streamcheck::probe {
namespace {

constexpr std::array inherited_settings{"effective_io_concurrency", "maintenance_io_concurrency",
                                        "io_combine_limit", "track_io_timing"};

struct WorkerMessage {
  int sqlstate;  // 0 if there is none
  std::array<char, 1024> text;
};

// Mapped by the postmaster, and so shared by all its children.
struct Delegation {
  pid_t waiting_backend;  // 0 outside run_background_worker()
  std::array<Name, inherited_settings.size()> settings;
  WorkerMessage error;
  WorkerMessage warning;
};
Delegation* delegation = nullptr;

void keep_message(ErrorData* message) {
  // A worker rightly ends if its database is gone.
  if (message->elevel < WARNING || message->sqlerrcode == ERRCODE_UNDEFINED_DATABASE) return;
  WorkerMessage& kept = message->elevel < ERROR ? delegation->warning : delegation->error;
  if (kept.sqlstate != 0) return;
  kept.sqlstate = message->sqlerrcode;
  strlcpy(kept.text.data(), message->message, kept.text.size());
}

// Up to the end of the process, since an abort may wait for reads that the driver holds.
void stand_in_for_the_operation() {
  for (std::size_t index = 0; index < inherited_settings.size(); ++index) {
    SetConfigOption(inherited_settings[index], delegation->settings[index].data(), PGC_SUSET,
                    PGC_S_OVERRIDE);
  }
  control->actors[0].pid = MyProcPid;
  report_waits_to_driver();
  on_proc_exit(
      [](int, Datum) {
        end_counting_effects();
        control->actors[0].pid = delegation->waiting_backend;
      },
      0);
}

decltype(BackgroundWorkerInitializeConnectionByOid)* real_connect;

void connect_worker(Oid database, Oid user, uint32 flags) {
  const bool stands_in = delegation->waiting_backend != 0 &&
                         (MyBgworkerEntry->bgw_flags & BGWORKER_CLASS_PARALLEL) == 0;
  if (stands_in) relay_messages_to_the_operation();
  real_connect(database, user, flags);
  if (stands_in) stand_in_for_the_operation();
}

const Installer background_workers_installer([] {
  void* memory =
      mmap(nullptr, sizeof(Delegation), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) elog(FATAL, "streamcheck cannot map shared memory: %m");
  delegation = static_cast<Delegation*>(memory);
  real_connect = HOOK(BackgroundWorkerInitializeConnectionByOid, connect_worker);
});

void raise_here(int level, const WorkerMessage& message) {
  if (message.sqlstate != 0)
    ereport(level, (errcode(message.sqlstate), errmsg_internal("%s", message.text.data())));
}

}  // namespace

void relay_messages_to_the_operation() {
  // The hook sees only what goes into the log.
  SetConfigOption("log_min_messages", "warning", PGC_SUSET, PGC_S_OVERRIDE);
  emit_log_hook = keep_message;
}

void run_background_worker(const char* library, const char* function) {
  BackgroundWorker worker{};
  worker.bgw_flags = BGWORKER_SHMEM_ACCESS;
  worker.bgw_start_time = BgWorkerStart_ConsistentState;
  worker.bgw_restart_time = BGW_NEVER_RESTART;
  worker.bgw_notify_pid = MyProcPid;
  strlcpy(worker.bgw_library_name, library, sizeof worker.bgw_library_name);
  strlcpy(worker.bgw_function_name, function, sizeof worker.bgw_function_name);
  strlcpy(worker.bgw_name, function, sizeof worker.bgw_name);

  *delegation = {};
  for (std::size_t index = 0; index < inherited_settings.size(); ++index) {
    Name& value = delegation->settings[index];
    strlcpy(value.data(), GetConfigOption(inherited_settings[index], false, false), value.size());
  }
  delegation->waiting_backend = MyProcPid;
  pgstat_reset_wait_event_storage();
  HOLD_INTERRUPTS();
  BackgroundWorkerHandle* handle = nullptr;
  const bool is_registered = RegisterDynamicBackgroundWorker(&worker, &handle);
  if (is_registered) WaitForBackgroundWorkerShutdown(handle);
  RESUME_INTERRUPTS();
  report_waits_to_driver();
  delegation->waiting_backend = 0;

  if (!is_registered) elog(ERROR, "no slot is free for a background worker");
  raise_here(WARNING, delegation->warning);
  raise_here(ERROR, delegation->error);
}

}  // namespace streamcheck::probe
