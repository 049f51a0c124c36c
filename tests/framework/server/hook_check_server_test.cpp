#include "framework/server/hook_check.h"

#include <gmock/gmock.h>

#include "framework/server/throwaway_cluster.h"
#include "tests/support/locations.h"

namespace streamcheck {
namespace {

TEST(HookCheck, NamesAHookThatSeesNoCallInAnyExercise) {
  const Announce silently = [](const std::string&) {};
  const Server server(find_install(chosen_pg(), silently), {}, silently);
  EXPECT_THAT(server.blind_hooks(), testing::IsEmpty());

  ThrowawayCluster cluster(server, {{"search_path", "streamcheck"}});
  Sessions sessions(*cluster);
  sessions.connection(Session::under_test);
  // The program reaches heap_rescan() only through a pointer.
  EXPECT_THAT(
      blind_hooks(*cluster, sessions,
                  {{"TABLE pg_am", {"heap_beginscan", "vacuum_delay_point", "MarkBufferDirty"}},
                   {"CREATE TABLE t ()", {"MarkBufferDirty"}},
                   {"", {"FreeAccessStrategy", "heap_rescan"}}}),
      testing::ElementsAre("heap_rescan", "vacuum_delay_point"));
}

}  // namespace
}  // namespace streamcheck
