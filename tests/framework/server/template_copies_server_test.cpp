#include "framework/server/template_copies.h"

#include <gmock/gmock.h>

#include "framework/server/sessions.h"
#include "framework/server/throwaway_cluster.h"
#include "framework/system/files.h"
#include "tests/support/locations.h"

namespace streamcheck {
namespace {

TEST(TemplateCopies, AreMendedForTheNextClusterUnlessAServerMayStillWriteThere) {
  const Announce silently = [](const std::string&) {};
  const Server server(find_install(chosen_pg(), silently), {}, silently);
  std::filesystem::path used;
  {
    ThrowawayCluster cluster(server, {});
    used = cluster->socket_folder();
    Sessions sessions(*cluster);
    for (const char* sql : {"CREATE TABLE t AS SELECT 1", "ALTER SYSTEM SET work_mem = 77",
                            "VACUUM FULL pg_class", "CHECKPOINT"})
      sessions.require(sql);
  }
  TemplateCopies& copies = server.template_copies();
  ASSERT_EQ(copies.take(), used);
  const Finished difference =
      run_to_end({{"diff", "-rq", server.environment().template_folder(), used}});
  EXPECT_EQ(difference.status, 0) << difference.output;

  write_file_atomically(used / "postmaster.pid", "1\n");
  copies.give_back(used);
  EXPECT_NE(copies.take(), used);
}

}  // namespace
}  // namespace streamcheck
