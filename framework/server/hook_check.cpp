#include "framework/server/hook_check.h"

#include <fmt/core.h>

#include <span>

namespace streamcheck {

const std::vector<HookExercise>& hook_exercises() {
  static const std::vector<HookExercise> exercises{
      {"CREATE TABLE hooked WITH (fillfactor = 10) AS SELECT id, repeat('x', 700) FROM "
       "generate_series(1, 40) id; CREATE INDEX ON hooked (id)",
       {"MarkBufferDirty", "ReadBufferExtended"}},
      {"SELECT evict('hooked')", {}},
      {"SELECT count(repeat) FROM hooked",
       {"heap_beginscan", "read_stream_begin_relation", "read_stream_next_buffer",
        "read_stream_end", "StartReadBuffers", "WaitReadBuffers", "smgrstartreadv",
        "pgaio_io_perform_synchronously", "pgaio_io_process_completion", "ResourceOwnerRemember",
        "ResourceOwnerForget", "RelationGetNumberOfBlocksInFork", "LockAcquireExtended",
        "AcceptInvalidationMessages"}},
      {"SELECT (SELECT count(repeat) FROM hooked WHERE id + n > 0) FROM generate_series(1, 2) n",
       {"heap_rescan", "read_stream_reset", "StartReadBuffer"}},
      {"DELETE FROM hooked WHERE id + 0 < 9", {"ReadBuffer", "MarkBufferDirty"}},
      {"VACUUM hooked", {"vacuum_delay_point", "index_vacuum_cleanup"}},
      {"ANALYZE hooked", {"vacuum_delay_point", "read_stream_begin_relation", "read_stream_end"}},
      {"DROP TABLE hooked", {}},
      {"",
       {"FreeAccessStrategy", "ProcWaitForSignal", "pgaio_wref_wait", "FileReadV",
        "IsBufferCleanupOK", "read_stream_begin_smgr_relation",
        "BackgroundWorkerInitializeConnectionByOid", "WaitLatch"}}};
  return exercises;
}

std::set<std::string> blind_hooks(Cluster& cluster, Sessions& sessions,
                                  const std::vector<HookExercise>& exercises) {
  const std::span hooks(cluster.control().hooks.data(), cluster.control().hook_count);
  std::set<std::string> blind;
  cluster.control().mode = {.reader = Reader::real};
  for (const HookExercise& exercise : exercises) {
    for (HookUse& hook : hooks) hook.was_called = false;
    if (!exercise.sql.empty()) sessions.require(exercise.sql);
    for (std::size_t index = 0; index < hooks.size(); ++index) {
      const std::string name = hooks[index].name.data();
      if (std::ranges::count(exercise.hooks, name) == 0) continue;
      const bool sees =
          exercise.sql.empty()
              ? sessions.require(fmt::format("SELECT has_caller({})", index)) == Rows{"t"}
              : hooks[index].was_called;
      if (!sees) blind.insert(name);
    }
  }
  cluster.control().mode = {};
  return blind;
}

void require_hooks_to_see_a_scan(Cluster& cluster, Sessions& sessions) {
  Control& control = cluster.control();
  control.mode = {.reader = Reader::real, .recording = true};
  sessions.require("SELECT count(*) FROM pg_catalog.pg_am WHERE amname::text <> ''");
  control.mode = {};

  std::set<Mark> seen;
  control.trace.drain([&](const TraceRecord& record) {
    if (record.mark != Mark::read || record.pins_taken > 0) seen.insert(record.mark);
  });
  for (const Mark mark : {Mark::begin, Mark::ask, Mark::read, Mark::hand_over, Mark::end}) {
    if (seen.contains(mark)) continue;
    throw CannotTest(fmt::format("the probe's hooks saw no `{}` in a sequential scan",
                                 mark_names[static_cast<int>(mark)]),
                     "Build PostgreSQL without link-time optimisation.");
  }
}

}  // namespace streamcheck
