#include "framework/probe/simulate/side_effect_mutants.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "framework/probe/simulate/stream_mutants.h"

extern "C" {
#include "pgstat.h"
#include "rewrite/rewriteSupport.h"
#include "storage/lmgr.h"
#include "storage/predicate.h"
#include "utils/snapmgr.h"
}

namespace streamcheck::probe::mutants {
namespace {

struct MutantAtEnd {
  const char* name;
  void (*act)(const Stream&);
};

const std::array<MutantAtEnd, 12> mutants_at_end{{
    {"raises-a-notice", [](const Stream&) { ereport(NOTICE, errmsg("the stream has ended")); }},
    {"writes-to-the-log", [](const Stream&) { ereport(LOG, errmsg("the stream has ended")); }},
    {"visits-one-block-more",
     [](const Stream& stream) {
       if (stream.highest_asked + 1 < RelationGetNumberOfBlocks(stream.relation))
         ReleaseBuffer(ReadBuffer(stream.relation, stream.highest_asked + 1));
     }},
    {"counts-a-scan-twice", [](const Stream& stream) { pgstat_count_heap_scan(stream.relation); }},
    {"changes-its-catalog-row",
     [](const Stream& stream) {
       SetRelationRuleStatus(RelationGetRelid(stream.relation), true);
       CommandCounterIncrement();
     }},
    {"reports-wrong-progress",
     [](const Stream&) { pgstat_progress_update_param(PGSTAT_NUM_PROGRESS_PARAM - 1, 1); }},
    {"keeps-a-lock", [](const Stream& stream) { LockRelation(stream.relation, RowShareLock); }},
    {"widens-a-predicate-lock",
     [](const Stream& stream) {
       PredicateLockRelation(stream.relation, GetTransactionSnapshot());
     }},
    {"leaks-a-descriptor", [](const Stream&) { open("/dev/null", O_RDONLY | O_CLOEXEC); }},
    {"leaks-a-file",
     [](const Stream& stream) {
       mkdir("base/pgsql_tmp", S_IRWXU);
       close(creat(psprintf("base/pgsql_tmp/pgsql_tmp%d.%u", MyProcPid, stream.id), S_IRWXU));
     }},
    {"leaks-memory", [](const Stream&) { MemoryContextAlloc(TopMemoryContext, BLCKSZ); }},
    {"holds-cancels-off", [](const Stream&) { HOLD_CANCEL_INTERRUPTS(); }},
}};

}  // namespace

void in_callback(const Stream& stream) {
  if (is_active_on(stream, "callback-reads-in-a-batch") &&
      RelationGetNumberOfBlocks(stream.relation) > 0)
    ReleaseBuffer(ReadBuffer(stream.relation, 0));
}

void with_buffer(const Stream& stream, Buffer buffer) {
  if (mode().mutant[0] == '\0' || stream.relation == nullptr) return;
  if (is_active_on(stream, "visits-each-block-twice"))
    ReleaseBuffer(ReadBuffer(stream.relation, BufferGetBlockNumber(buffer)));
  const bool dirties = is_active_on(stream, "dirties-what-it-reads");
  if (!dirties && !is_active_on(stream, "hints-what-it-reads")) return;
  LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
  dirties ? MarkBufferDirty(buffer) : MarkBufferDirtyHint(buffer, true);
  LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
}

void after_end(const Stream& stream) {
  if (mode().mutant[0] == '\0' || stream.relation == nullptr) return;
  for (const MutantAtEnd& each : mutants_at_end) {
    if (is_active_on(stream, each.name)) each.act(stream);
  }
}

}  // namespace streamcheck::probe::mutants
