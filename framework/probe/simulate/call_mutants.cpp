#include "framework/probe/simulate/call_mutants.h"

#include <fcntl.h>
#include <unistd.h>

#include "framework/probe/hooks/hook.h"
#include "framework/probe/simulate/call_faults.h"
#include "framework/probe/simulate/stream_mutants.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "storage/fd.h"
#include "storage/ipc.h"
}

namespace streamcheck::probe::mutants {
namespace {

decltype(FileWriteV)* real_write;

template <typename Offset>
ssize_t write_file(File file, const iovec* vectors, int count, Offset offset, uint32 wait_event) {
  const ssize_t result = real_write(file, vectors, count, offset, wait_event);
  return result < 0 && count == 1 && mutant("failed-write-ignored")
             ? static_cast<ssize_t>(vectors->iov_len)
             : result;
}

void (*real_exit)(int);

void exit_process(int status) {
  const Stream* stream = first_open_stream();
  if (stream != nullptr && actor_of(MyProc) == 0 && !is_a_helper() &&
      is_active_on(*stream, "exit-crashes-with-an-open-stream"))
    abort();
  real_exit(status);
}

const Installer call_mutants_installer([] {
  real_write = HOOK(FileWriteV, write_file);
  real_exit = hook("proc_exit", static_cast<void (*)(int)>(proc_exit), exit_process);
});

}  // namespace

BlockNumber count_blocks(SMgrRelation storage, ForkNumber fork,
                         decltype(smgrnblocks)* real_count_blocks) {
  if (!mutant("failed-open-means-empty") ||
      watched_index(storage->smgr_rlocator.locator) == faults::no_relation)
    return real_count_blocks(storage, fork);
  MemoryContext context = CurrentMemoryContext;
  const uint32 held_off = InterruptHoldoffCount;
  volatile BlockNumber blocks = 0;
  PG_TRY();
  { blocks = real_count_blocks(storage, fork); }
  PG_CATCH();
  {
    if (geterrcode() == ERRCODE_OUT_OF_MEMORY) PG_RE_THROW();
    MemoryContextSwitchTo(context);
    FlushErrorState();
    InterruptHoldoffCount = held_off;
  }
  PG_END_TRY();
  return blocks;
}

void before_a_wait(const Stream& stream) {
  if (is_active_on(stream, "cancel-lost-in-a-wait")) QueryCancelPending = 0;
}

bool callback_gives_up(const Stream& stream) {
  if (!is_active_on(stream, "out-of-memory-ends-stream")) return false;
  void* memory = palloc_extended(1, MCXT_ALLOC_NO_OOM);
  if (memory != nullptr) pfree(memory);
  return memory == nullptr;
}

void as_an_io_worker_exits() {
  if (mutant("io-worker-crashes-as-it-exits")) abort();
}

// By a path that the fault library does not take for a relation's, so that no other fault meets it.
void pass_moment_at(const Stream& stream, BlockNumber block) {
  if (!is_active_on(stream, "page-spoilt-on-disk-for-a-moment") ||
      stream.persistence != RELPERSISTENCE_PERMANENT)
    return pass_moment(Moment::block);
  static std::array<char, BLCKSZ> page;
  static const std::array<char, BLCKSZ> zeroes{};
  std::array<char, MAXPGPATH> path;
  snprintf(path.data(), path.size(), "./base/%u/%u", stream.file.dbOid, stream.file.relNumber);
  const int fd = open(path.data(), O_RDWR | O_CLOEXEC);
  const off_t offset = off_t{block} * BLCKSZ;
  const bool is_spoilt = pread(fd, page.data(), BLCKSZ, offset) == BLCKSZ &&
                         pwrite(fd, zeroes.data(), BLCKSZ, offset) == BLCKSZ;
  pass_moment(Moment::block);
  if (is_spoilt && pwrite(fd, page.data(), BLCKSZ, offset) != BLCKSZ) abort();
  close(fd);
}

}  // namespace streamcheck::probe::mutants
