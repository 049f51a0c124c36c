#include <fmt/format.h>

#include "tests/support/program.h"

namespace streamcheck {
namespace {

TEST(Refuses, AMissingOrOldPostgres) {
  Program streamcheck;
  EXPECT_TRUE(
      refused(streamcheck.run({"run", "--pg", "/no/such/place"}), "there is no PostgreSQL at"));
  EXPECT_TRUE(refused(streamcheck.run({"run", "--pg", ""}), "--pg: it is empty"));
  EXPECT_TRUE(refused(streamcheck.run({"run", "--baseline", ""}), "--baseline: it is empty"));
  EXPECT_TRUE(refused(streamcheck.run({"run", "--pg", "16.4"}), "too old"));
  streamcheck.folder.write_script("old/bin/pg_config",
                                  "printf 'PostgreSQL 16.2\\na\\nb\\nc\\nd\\n'");
  EXPECT_TRUE(refused(streamcheck.run({"run", "--pg", "old"}), "too old"));
}

TEST(Refuses, AnInstallWithoutServerHeaders) {
  Program streamcheck;
  streamcheck.folder.write("bare/bin/postgres", "");
  streamcheck.folder.write_script(
      "bare/bin/pg_config", "printf 'PostgreSQL 18.6\\n%s\\nb\\nc\\nd\\n' \"$(dirname \"$0\")\"");
  EXPECT_TRUE(refused(streamcheck.run({"run", "--pg", "bare"}), "has no server headers"));
}

TEST(Refuses, UnknownNames) {
  Program streamcheck;
  EXPECT_TRUE(refused(streamcheck.run({"run", "seqscan"}), "there is no target `seqscan`"));
  EXPECT_TRUE(refused(streamcheck.run({"run", "--mutant", "x"}), "there is no mutant"));
  EXPECT_TRUE(refused(streamcheck.run({"run", "--property", "x"}), "there is no property"));
  EXPECT_TRUE(refused(streamcheck.run({"exec", "--", "no-such-program"}), "there is no program"));
}

TEST(Refuses, BadUsage) {
  Program streamcheck;
  EXPECT_TRUE(refused(streamcheck.run({}), "no command"));
  EXPECT_TRUE(refused(streamcheck.run({"exec"}), "no command"));
  EXPECT_TRUE(refused(streamcheck.run({"run", "--time", "soon"}), "--time"));
  EXPECT_TRUE(refused(streamcheck.run({"run", "--jobs", "0"}), "--jobs"));
  EXPECT_TRUE(refused(streamcheck.run({"fuzz", "--shard", "3/2"}), "--shard"));
  EXPECT_TRUE(refused(streamcheck.run({"run", "a.toml"}), "is a saved case"));
  EXPECT_TRUE(refused(streamcheck.run({"replay", "a.sql"}), "is a target"));
  EXPECT_THAT(streamcheck.run({"exec", "psql", "-c", "SELECT"}).err,
              testing::HasSubstr("Put -- before"));
  EXPECT_TRUE(refused(streamcheck.run({"merge", "."}), "holds no campaign"));
}

TEST(Refuses, AMalformedOrHugeFile) {
  Program streamcheck;
  streamcheck.folder.write("bad.toml", "format = 1\ntarget = \n");
  EXPECT_TRUE(refused(streamcheck.run({"replay", "bad.toml"}), "bad.toml:2"));
  streamcheck.folder.write("deep.toml", "format = " + std::string(500'000, '['));
  EXPECT_TRUE(refused(streamcheck.run({"replay", "deep.toml"}), "deep.toml:1"));
  streamcheck.folder.write("cases/DOTTED.TOML",
                           fmt::format("[{}]", fmt::join(Words(400'000, "a"), ".")));
  EXPECT_TRUE(refused(streamcheck.run({"replay", "cases"}), "DOTTED.TOML:1"));
  streamcheck.folder.write("huge.sql", std::string(2'000'000, ' '));
  EXPECT_TRUE(refused(streamcheck.run({"run", "huge.sql"}), "the limit is"));
}

TEST(Refuses, AnUnwritableOutput) {
  Program streamcheck;
  streamcheck.folder.write("file", "");
  EXPECT_TRUE(refused(streamcheck.run({"run", "--out", "file/out"}), "cannot write to file/out"));
  EXPECT_TRUE(
      refused(streamcheck.run({"fuzz", "--out", "/proc/out"}), "cannot write to /proc/out"));
  EXPECT_TRUE(refused(streamcheck.run({"run", "--junit", "file/junit.xml"}), "cannot write to"));
}

TEST(Refuses, AnotherProcessor) {
  EXPECT_THAT(Program()
                  .run_other({"cmake", "-S", source_path(""), "-B", "build",
                              "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"})
                  .err,
              testing::HasSubstr("Use an x86-64"));
}

}  // namespace
}  // namespace streamcheck
