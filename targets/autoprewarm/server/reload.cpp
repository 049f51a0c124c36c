// Autoprewarm loads its list once, when the server starts. This has the real leader and its real
// workers do so again, in a pool that is as empty as it would be then.

#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/simulate/background_workers.h"
#include "framework/probe/versions.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "storage/dsm_registry.h"
#include "storage/fd.h"
#include "storage/ipc.h"
#include "storage/latch.h"
}

namespace streamcheck::probe::autoprewarm {
namespace {

bool is_the_leader = false;

// The leader loads the list only if it is the first to ask for its shared state.
template <typename Initialise, typename... Rest>
void hide_earlier_leaders(void* (*attach)(const char*, std::size_t, Initialise, bool*, Rest...)) {
  static decltype(attach) real;
  real = hook("GetNamedDSMSegment", attach,
              [](const char* name, std::size_t bytes, Initialise initialise, bool* was_found,
                 Rest... rest) {
                void* state = real(name, bytes, initialise, was_found, rest...);
                if (is_the_leader) *was_found = false;
                return state;
              });
}

decltype(WaitLatch)* real_wait;

// It has loaded all once it waits for the time of its first dump.
int end_an_idle_leader(Latch* latch, int events, long timeout_ms, uint32 wait_event) {
  if (is_the_leader && (wait_event & 0xFF000000U) == PG_WAIT_EXTENSION) proc_exit(0);
  return real_wait(latch, events, timeout_ms, wait_event);
}

const Installer installer([] {
  hide_earlier_leaders(GetNamedDSMSegment);
  real_wait = HOOK(WaitLatch, end_an_idle_leader);
});

// What the case has cached stays.
void empty_the_pool() {
  for (int index = 0; index < NBuffers; ++index) {
    BufferDesc* descriptor = GetBufferDescriptor(index);
    if ((buffer_state(descriptor) & BM_TAG_VALID) != 0 &&
        watched_index(BufTagGetRelFileLocator(&descriptor->tag)) == faults::no_relation)
      evict_shared_buffer(BufferDescriptorGetBuffer(descriptor));
    if ((buffer_state(descriptor) & BM_TAG_VALID) == 0) mark_as_free(descriptor);
  }
}

void write_list(const char* text) {
  FILE* file = AllocateFile("autoprewarm.blocks", "w");
  if (file == nullptr || fputs(text, file) < 0 || FreeFile(file) != 0)
    elog(ERROR, "could not write the block list: %m");
}

}  // namespace
}  // namespace streamcheck::probe::autoprewarm

extern "C" PGDLLEXPORT void streamcheck_autoprewarm_leader(Datum argument) {
  using namespace streamcheck::probe;
  autoprewarm::is_the_leader = true;
  relay_messages_to_the_operation();
  reinterpret_cast<void (*)(Datum)>(
      load_external_function("pg_prewarm", "autoprewarm_main", true, nullptr))(argument);
}

SQL_FUNCTION(streamcheck_reload_blocks) {
  using namespace streamcheck::probe;
  autoprewarm::write_list(text_to_cstring(PG_GETARG_TEXT_PP(0)));
  autoprewarm::empty_the_pool();
  run_background_worker("streamcheck_probe", "streamcheck_autoprewarm_leader");
  PG_RETURN_VOID();
}

SQL_FUNCTION(streamcheck_is_cached) {
  const RelFileLocator file{PG_GETARG_OID(1), PG_GETARG_OID(0), PG_GETARG_OID(2)};
  BufferTag tag;
  InitBufferTag(&tag, &file, static_cast<ForkNumber>(PG_GETARG_INT32(3)), PG_GETARG_UINT32(4));
  const uint32 hash = BufTableHashCode(&tag);
  LWLockAcquire(BufMappingPartitionLock(hash), LW_SHARED);
  const bool is_cached = BufTableLookup(&tag, hash) >= 0;
  LWLockRelease(BufMappingPartitionLock(hash));
  PG_RETURN_BOOL(is_cached);
}
