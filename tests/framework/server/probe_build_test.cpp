#include "framework/server/probe_build.h"

#include <gtest/gtest.h>

#include "tests/support/temporary_folder.h"

namespace streamcheck {
namespace {

TEST(ProbeBuild, IsRepeatedForChangedHeaders) {
  const TemporaryFolder headers;
  const Install install{.version = "18.6", .server_include_folder = headers.path()};
  headers.write("storage/read_stream.h", "before");
  const std::string key = probe_cache_key(install);
  EXPECT_EQ(probe_cache_key(install), key);
  headers.write("storage/read_stream.h", "after");
  EXPECT_NE(probe_cache_key(install), key);
}

}  // namespace
}  // namespace streamcheck
