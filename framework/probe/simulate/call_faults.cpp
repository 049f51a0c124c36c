#include "framework/probe/simulate/call_faults.h"

#include <unistd.h>

#include <csignal>

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/simulate/call_mutants.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/stream.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "postmaster/auxprocess.h"
#include "storage/fd.h"
#include "storage/ipc.h"
#include "utils/dsa.h"
#include "utils/memutils_internal.h"
}

namespace streamcheck::probe {

bool allocations_are_ours = false;

namespace {

using faults::Kind;
using faults::Site;

bool asks_whether_a_file_exists = false;
bool counts_blocks = false;

bool is_the_operation() {
  return MyProcPid == control->actors[0].pid;
}

bool is_watching(Site site) {
  return (plan->watched_sites & bit_of(site)) != 0 && plan->armed.load(std::memory_order_relaxed);
}

faults::Caller describe_caller() {
  const Stream* stream = first_open_stream();
  while (stream != nullptr && stream->watched == faults::no_relation) stream = stream->next_open;
  // Those that write or sync for the operation take part. Other backends do not.
  const bool is_exempt = !control->mode.recording || actor_of(MyProc) != 0 || AmWalWriterProcess();
  return {is_exempt,
          !is_the_operation(),
          is_an_io_worker(),
          stream != nullptr || is_an_io_worker(),
          CritSectionCount > 0,
          asks_whether_a_file_exists,
          counts_blocks};
}

void record_strike(int fault) {
  TraceRecord record{};
  record.mark = Mark::fault;
  record.relation = faults::no_relation;
  record.block = no_block;
  record.count = static_cast<std::int16_t>(fault);
  log_record(record);
}

// The server cannot survive one in a critical section, or once a commit or an abort has begun.
bool allocation_fails(const char* place, bool may_give_null) {
  return is_watching(Site::allocation) && is_the_operation() && !allocations_are_ours &&
         CritSectionCount == 0 && IsTransactionState() &&
         streamcheck_call({Site::allocation, place, 0, false, false, may_give_null}).variant !=
             nullptr;
}

template <void* (*function)(MemoryContext, Size, int)>
void hook_allocator(const char* name) {
  static void* (*real)(MemoryContext, Size, int);
  real = hook(name, function, [](MemoryContext context, Size bytes, int flags) -> void* {
    if (!is_watching(Site::allocation) || context == ErrorContext ||
        !allocation_fails(context->name, (flags & MCXT_ALLOC_NO_OOM) != 0))
      return real(context, bytes, flags);
    if ((flags & MCXT_ALLOC_NO_OOM) != 0) return nullptr;
    ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
                    errdetail("Failed on request of size %zu in memory context \"%s\".", bytes,
                              context->name)));
  });
}

decltype(dsa_allocate_extended)* real_allocate_shared;

dsa_pointer allocate_shared(dsa_area* area, size_t bytes, int flags) {
  if (!allocation_fails("dynamic shared memory", (flags & DSA_ALLOC_NO_OOM) != 0))
    return real_allocate_shared(area, bytes, flags);
  if ((flags & DSA_ALLOC_NO_OOM) != 0) return InvalidDsaPointer;
  ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
                  errdetail("Failed on DSA request of size %zu.", bytes)));
}

decltype(CopyErrorData)* real_copy_error;

// Whoever catches an error copies it before rolling back, and PL/pgSQL crashes if that fails.
ErrorData* copy_error() {
  return allocated_for_us(CurrentMemoryContext, real_copy_error);
}

decltype(FileSync)* real_sync;

int sync_file(File file, uint32 wait_event) {
  const char* name = std::strrchr(FilePathName(file), '/');
  const auto number =
      static_cast<std::uint32_t>(name != nullptr ? std::strtoul(name + 1, nullptr, 10) : 0);
  const bool is_watched =
      number != 0 && watched_index({InvalidOid, InvalidOid, number}) != faults::no_relation;
  const faults::Variant* variant =
      is_watched ? streamcheck_call({Site::write, "sync", number, true, false}).variant : nullptr;
  if (variant == nullptr) return real_sync(file, wait_event);
  errno = variant->error_number != 0 ? variant->error_number : ENOSPC;
  return -1;
}

decltype(smgrexists)* real_exists;

bool file_exists(SMgrRelation storage, ForkNumber fork) {
  asks_whether_a_file_exists = true;
  const bool exists = real_exists(storage, fork);
  asks_whether_a_file_exists = false;
  return exists;
}

decltype(smgrnblocks)* real_count_blocks;

BlockNumber count_blocks(SMgrRelation storage, ForkNumber fork) {
  counts_blocks = true;
  const BlockNumber blocks = mutants::count_blocks(storage, fork, real_count_blocks);
  counts_blocks = false;
  return blocks;
}

// Only a process that has entered itself here, and has not left, is ever signalled.
void enter_io_worker() {
  if (!is_an_io_worker()) return;
  for (std::atomic<std::int32_t>& slot : control->io_workers) {
    std::int32_t vacant = 0;
    if (!slot.compare_exchange_strong(vacant, MyProcPid)) continue;
    before_shmem_exit(
        [](int status, Datum own) {
          *reinterpret_cast<std::atomic<std::int32_t>*>(DatumGetPointer(own)) = 0;
          if (status == 0) mutants::as_an_io_worker_exits();
        },
        PointerGetDatum(&slot));
    return;
  }
}

// One that meets an error gives up its locks, fails its read and then exits.
void note_a_leaving_io_worker() {
  if (!is_an_io_worker()) return;
  for (std::size_t index = 0; index < control->io_workers.size(); ++index) {
    if (control->io_workers[index] == MyProcPid) control->leaving_io_workers[index] = MyProcPid;
  }
}

void send_io_workers_away(std::string_view how) {
  for (std::size_t index = 0; index < control->io_workers.size(); ++index) {
    const std::int32_t pid = control->io_workers[index];
    if (pid == 0) continue;
    control->leaving_io_workers[index] = pid;
    kill(pid, how == "dies" ? SIGINT : SIGUSR2);
    if (how != "all") return;
  }
}

const Installer call_faults_installer([] {
  for (std::atomic<std::int32_t>& slot : control->io_workers) slot = 0;
  control->leaving_io_workers = {};
  streamcheck_caller = describe_caller;
  streamcheck_on_struck_call = record_strike;
  hook_allocator<AllocSetAlloc>("AllocSetAlloc");
  hook_allocator<GenerationAlloc>("GenerationAlloc");
  hook_allocator<SlabAlloc>("SlabAlloc");
  hook_allocator<BumpAlloc>("BumpAlloc");
  real_allocate_shared = HOOK(dsa_allocate_extended, allocate_shared);
  real_copy_error = HOOK(CopyErrorData, copy_error);
  real_sync = HOOK(FileSync, sync_file);
  real_exists = HOOK(smgrexists, file_exists);
  real_count_blocks = HOOK(smgrnblocks, count_blocks);
  hook_after<note_a_leaving_io_worker>("LWLockReleaseAll", LWLockReleaseAll);
  hook_after<enter_io_worker>("AuxiliaryProcessMainCommon", AuxiliaryProcessMainCommon);
});

}  // namespace

void pass_moment(Moment moment) {
  static constexpr std::array places{"block", "callback", "start of a read", "wait for a read"};
  if (!is_the_operation()) return;
  const char* place = places[static_cast<int>(moment)];
  if (moment == Moment::start_of_a_read && has_io_workers()) {
    if (const auto* variant = streamcheck_call({Site::worker, "read", 0, false, false}).variant)
      send_io_workers_away(variant->name);
  }
  const faults::Strike strike = streamcheck_call({Site::interrupt, place, 0, false, false});
  if (strike.variant == nullptr) return;
  raise(strike.kind == Kind::cancel ? SIGINT : strike.kind == Kind::terminate ? SIGTERM : SIGKILL);
}

void close_files_once_in_a_run() {
  static std::uint32_t last_run = 0;
  asks_whether_a_file_exists = counts_blocks = allocations_are_ours = false;
  if (std::exchange(last_run, control->runs_begun) != control->runs_begun) smgrreleaseall();
}

}  // namespace streamcheck::probe
