#include "framework/engine/search/patch_methods.h"

#include <gmock/gmock.h>

namespace streamcheck {
namespace {

using testing::ElementsAre;

std::vector<std::string> methods_near(const std::vector<std::string>& files,
                                      const std::vector<std::string>& methods = {"sync", "worker",
                                                                                 "io_uring"}) {
  Patch patch;
  for (const std::string& file : files) patch.files.push_back({"src/backend/storage/aio/" + file});
  return io_methods_near(patch, methods);
}

TEST(MethodsNearAPatch, GoByItsFiles) {
  EXPECT_THAT(methods_near({"method_io_uring.c"}), ElementsAre("io_uring"));
  EXPECT_THAT(methods_near({"aio.c"}), ElementsAre("worker", "io_uring"));
  EXPECT_THAT(methods_near({"method_worker.c", "read_stream.c"}),
              ElementsAre("sync", "worker", "io_uring"));
}

TEST(MethodsNearAPatch, AreAmongThoseThatCanRun) {
  EXPECT_THAT(methods_near({"method_worker.c"}, {"sync"}), ElementsAre("sync"));
}

}  // namespace
}  // namespace streamcheck
