// The fault library exports only its wrappers.
#include "faults/data_file.cpp"

#include <gtest/gtest.h>

namespace streamcheck::faults {
namespace {

TEST(DataFile, HasANumberAForkAndASegment) {
  EXPECT_EQ(parse_data_file("base/5/16384"), (DataFile{16384, Fork::main, 0}));
  EXPECT_EQ(parse_data_file("base/5/t3_16384_vm"), (DataFile{16384, Fork::vm, 0}));
  EXPECT_EQ(parse_data_file("global/1262_fsm.2"), (DataFile{1262, Fork::fsm, 2}));
}

TEST(DataFile, IsNoOtherFileOfTheServer) {
  for (const char* path : {"pg_xact/0000", "pg_wal/000000010000000000000001",
                           "base/5/pg_filenode.map", "base/5/16384_x", "16384"}) {
    EXPECT_FALSE(parse_data_file(path)) << path;
  }
}

TEST(DataFile, IsNoFileOutsideTheServersOwnDirectory) {
  for (const char* path : {"/data/base/5/16384", "../other/base/5/16384", "copy/base/5/16384"})
    EXPECT_FALSE(parse_data_file(path)) << path;
}

}  // namespace
}  // namespace streamcheck::faults
