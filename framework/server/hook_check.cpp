#include "framework/server/hook_check.h"

#include <fmt/format.h>

#include <iterator>
#include <span>
#include <sstream>

#include "framework/server/probe_build.h"
#include "framework/server/throwaway_cluster.h"
#include "framework/system/files.h"

namespace streamcheck {

const std::vector<HookExercise>& hook_exercises() {
  static const std::vector<HookExercise> exercises{
      {"CREATE TABLE hooked WITH (fillfactor = 10) AS SELECT id, repeat('x', 700) FROM "
       "generate_series(1, 40) id; CREATE INDEX ON hooked (id)",
       {"MarkBufferDirty", "ReadBufferExtended", "pgstat_progress_end_command"}},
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
      {"ANALYZE hooked",
       {"vacuum_delay_point", "read_stream_begin_relation", "read_stream_next_buffer",
        "read_stream_end"}},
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
  std::map<std::string, bool> sees;
  sessions.connection(Session::under_test);
  cluster.control().mode = {.reader = Reader::real};
  for (const HookExercise& exercise : exercises) {
    for (HookUse& hook : hooks) hook.was_called = false;
    if (!exercise.sql.empty()) sessions.require(exercise.sql);
    for (std::size_t index = 0; index < hooks.size(); ++index) {
      const std::string name = hooks[index].name.data();
      if (std::ranges::count(exercise.hooks, name) == 0) continue;
      sees[name] |= exercise.sql.empty()
                        ? sessions.require(fmt::format("SELECT has_caller({})", index)) == Rows{"t"}
                        : hooks[index].was_called;
    }
  }
  cluster.control().mode = {};
  std::set<std::string> blind;
  for (const auto& [name, has_seen_a_call] : sees) {
    if (!has_seen_a_call) blind.insert(name);
  }
  return blind;
}

namespace {

std::set<std::string> try_hooks(const Server& server) {
  ThrowawayCluster cluster(server, {{"search_path", "streamcheck"}, {"autovacuum", "off"}});
  Sessions sessions(*cluster);
  std::set<std::string> blind = blind_hooks(*cluster, sessions, hook_exercises());
  for (const char* hook : {"read_stream_begin_relation", "read_stream_next_buffer"}) {
    if (!blind.contains(hook)) continue;
    throw CannotTest(
        fmt::format(
            "neither a sequential scan nor ANALYZE calls {}(), as far as streamcheck can see",
            hook),
        "If your patch does not explain that, build without link-time optimisation.");
  }
  return blind;
}

// A release that we have fetched never changes, and the check takes a fifth of a short run.
std::set<std::string> try_hooks_once(const Server& server) {
  const auto keep = [&](const std::filesystem::path& folder) {
    const std::set<std::string> blind = try_hooks(server);
    std::filesystem::create_directories(folder);
    write_file_atomically(folder / "blind", fmt::format("{}", fmt::join(blind, "\n")));
  };
  std::istringstream blind(
      read_file(cached("hooks-" + probe_cache_key(server.install()), keep) / "blind"));
  return {std::istream_iterator<std::string>(blind), {}};
}

}  // namespace

std::set<std::string> check_hooks(const Server& server) {
  try {
    return server.install().is_provisioned ? try_hooks_once(server) : try_hooks(server);
  } catch (const ServerLost&) {
    return {};
  } catch (const TargetBroken&) {
    return {};
  }
}

}  // namespace streamcheck
