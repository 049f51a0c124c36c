// The fault library exports only its wrappers.
#include "faults/data_file.cpp"

#include <fcntl.h>
#include <gtest/gtest.h>

#include "tests/support/temporary_folder.h"

namespace streamcheck::faults {
namespace {

TEST(DataFile, HasANumberAForkAndASegment) {
  EXPECT_EQ(parse_data_file("/data/base/5/16384"), (DataFile{16384, Fork::main, 0}));
  EXPECT_EQ(parse_data_file("/data/base/5/t3_16384_vm"), (DataFile{16384, Fork::vm, 0}));
  EXPECT_EQ(parse_data_file("/data/global/1262_fsm.2"), (DataFile{1262, Fork::fsm, 2}));
}

TEST(DataFile, IsNoOtherFileOfTheServer) {
  for (const char* path : {"/data/pg_xact/0000", "/data/pg_wal/000000010000000000000001",
                           "/data/base/5/pg_filenode.map", "/data/base/5/16384_x", "16384"}) {
    EXPECT_FALSE(parse_data_file(path)) << path;
  }
}

TEST(DataFile, BehindADescriptorIsLookedUpAgainOnceThatIsClosed) {
  const TemporaryFolder folder;
  folder.write("5/16384", "");
  folder.write("5/16385", "");
  const int first = open((folder / "5/16384").c_str(), O_RDONLY);
  EXPECT_EQ(data_file_behind(first), (DataFile{16384}));
  forget_descriptor(first);
  close(first);
  const int second = open((folder / "5/16385").c_str(), O_RDONLY);
  ASSERT_EQ(second, first);
  EXPECT_EQ(data_file_behind(second), (DataFile{16385}));
  forget_descriptor(second);
  close(second);
}

}  // namespace
}  // namespace streamcheck::faults
