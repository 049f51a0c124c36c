// A developer's whole way with an extension: PGXS, two installs, a diff, and its regression test.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "framework/server/install.h"
#include "framework/system/files.h"
#include "tests/support/own_extension.h"

namespace streamcheck {
namespace {

using testing::HasSubstr;

const std::string census_source = R"c(#include "postgres.h"
#include "access/relation.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/read_stream.h"
#include "utils/guc.h"

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(census_items);
static int weight = 1;

void _PG_init(void)
{
  if (!process_shared_preload_libraries_in_progress)
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("census must be preloaded"));
  DefineCustomIntVariable("census.weight", "", NULL, &weight, 1, 1, 9, PGC_USERSET, 0, NULL, NULL, NULL);
}

Datum census_items(PG_FUNCTION_ARGS)
{
  Relation table = relation_open(PG_GETARG_OID(0), AccessShareLock);
  BlockNumber blocks = RelationGetNumberOfBlocks(table);
  int64 items = 0;

  for (BlockNumber block = 0; block < blocks; block++)
  {
    Buffer buffer = ReadBuffer(table, block);

    CHECK_FOR_INTERRUPTS();
    LockBuffer(buffer, BUFFER_LOCK_SHARE);
    items += weight * PageGetMaxOffsetNumber(BufferGetPage(buffer));
    UnlockReleaseBuffer(buffer);
  }
  relation_close(table, AccessShareLock);
  PG_RETURN_INT64(items);
}
)c";

const std::string streamified_census =
    edited("  relation_close", "  read_stream_end(stream);\n  relation_close",
           edited("  for (BlockNumber block = 0; block < blocks; block++)\n  {\n    Buffer buffer "
                  "= ReadBuffer(table, block);\n\n",
                  R"c(  BlockRangeReadStreamPrivate range = {0, blocks};
  ReadStream *stream = read_stream_begin_relation(0, NULL, table, MAIN_FORKNUM,
                                                  block_range_read_stream_cb, &range, 0);
  Buffer buffer;

  while ((buffer = read_stream_next_buffer(stream, NULL)) != InvalidBuffer)
  {
)c",
                  census_source));

const std::string census_test = R"sql(CREATE EXTENSION census;
\set table people
CREATE TABLE :table (name text);
COPY :table FROM stdin;
Ada
Grace; Hopper
\.
CREATE TABLE unrelated AS SELECT 1;
SELECT census.items('nobody');
SELECT census.items(:'table');
)sql";

class PgxsExtension : public testing::Test {
 protected:
  PgxsExtension() {
    write("Makefile",
          "MODULES = census\nEXTENSION = census\nDATA = census--1.sql\nREGRESS = census\nPGXS := "
          "$(shell $(PG_CONFIG) --pgxs)\ninclude $(PGXS)\n");
    write("census.control", "default_version = 1\nschema = census\n");
    write("census--1.sql",
          "CREATE FUNCTION items(regclass) RETURNS int8 AS '$libdir/census', 'census_items' "
          "LANGUAGE C;\n");
    write("sql/census.sql", census_test);
    write("expected/census.out", " items \n-------\n     4\n(1 row)\n");
    write("census.c", census_source);
    install_into("base");
    shell("cp -r census before");
  }

  void write(const std::string& name, const std::string& text) const {
    last_write_time(streamcheck.folder.write("census/" + name, text),
                    std::filesystem::file_time_type::clock::now());
  }

  void shell(const std::string& code) const {
    const Ran ran = streamcheck.run_other({"sh", "-ec", code, "sh", stock});
    ASSERT_EQ(ran.status, 0) << ran;
  }

  // conda writes an install's prefix into its programs, and leaves room after each path.
  void copy_program(const std::string& program, const std::filesystem::path& prefix) const {
    std::string bytes = read_file(stock + "/bin/" + program);
    for (std::size_t at = 0; (at = bytes.find(stock, at)) != std::string::npos; ++at) {
      const std::string path = prefix.string() + &bytes[at + stock.size()] + '\0';
      bytes.replace(at, path.size(), path);
    }
    permissions(streamcheck.folder.write(prefix / "bin" / program, bytes),
                std::filesystem::perms{0755});
  }

  void install_into(const std::string& name) const {
    for (const char* program : {"postgres", "initdb", "psql", "pg_config"})
      copy_program(program, streamcheck.folder / name);
    shell(fmt::format(R"sh(cp -rs "$1/lib" "$1/share" "$1/include" {0}
      test "$({0}/bin/pg_config --pkglibdir)" = "$PWD/{0}/lib"
      make -C census install PG_CONFIG="$PWD/{0}/bin/pg_config" with_llvm=no CC=cc CFLAGS='-g -O0' \
        LDFLAGS= CPPFLAGS="-I$1/include/server -idirafter {1} -idirafter $1/include"
      rm census/census.o census/census.so)sh",
                      name, source_path("framework/probe/missing_headers").string()));
  }

  void patch_with(const std::string& source) const {
    write("census.c", source);
    install_into("patched");
    shell("diff -ruN before census >my.patch || true");
  }

  [[nodiscard]] Ran run(const Words& more) const {
    return streamcheck.run(Words{"run", "--pg", "./patched", "--baseline", "./base", "--patch",
                                 "my.patch", "--set", "shared_preload_libraries=census", "--set",
                                 "census.weight=2", "--seed", "1", "--json"} +
                           more);
  }

  const std::string stock =
      find_install("18.6", [](const std::string&) {}).bin_folder.parent_path();
  Program streamcheck;
};

TEST_F(PgxsExtension, PassesWhenItIsCorrectAndLeavesATargetToKeep) {
  patch_with(streamified_census);
  const Ran ran = run({"prewarm", "--tests", "census", "--cases", "2", "--io-method", "worker",
                       "--save-targets", "kept"});
  ASSERT_EQ(ran.status, 0) << ran;
  const nlohmann::json lines = ran.json()["patch"]["files"][0];
  EXPECT_EQ(lines["ran"], lines["changed"]) << ran;
  EXPECT_GT(lines["ran_after_fault"], 0);
  EXPECT_THAT(read_file(streamcheck.folder / "kept/census-10.sql"),
              testing::AllOf(HasSubstr("Grace; Hopper"), HasSubstr("census.weight=2"),
                             testing::Not(HasSubstr("unrelated"))));
  shell("diff -r -x census.c before census");
}

TEST_F(PgxsExtension, FailsOnASlipThatItsOwnTestIsTooSmallFor) {
  patch_with(edited("{0, blocks}", "{0, Min(blocks, 2)}", streamified_census));
  const Ran ran = run({"--fail-fast", "--io-method", "sync"});
  ASSERT_EQ(ran.status, 1) << ran;
  const nlohmann::json summary = ran.json();
  EXPECT_EQ(summary["tests"]["scripts"][0], "census/sql/census.sql");
  EXPECT_EQ(summary["findings"][0]["property"], "same-result");
  EXPECT_THAT(summary["findings"][0]["where"].dump(), HasSubstr("census_items() at census.c:"));
  EXPECT_THAT(read_file(streamcheck.folder / "streamcheck-out/summary.txt"),
              testing::AllOf(HasSubstr("SELECT census.items('people');"),
                             testing::Not(HasSubstr(streamcheck.folder.path()))));

  shell("rm -r census");
  EXPECT_EQ(streamcheck
                .run({"replay", "--pg", "./patched", "--baseline", "./base",
                      summary["findings"][0]["file"]})
                .status,
            1);
}

TEST_F(PgxsExtension, MayChangeItsExpectedOutputAndAddAFunction) {
  write("census--1.sql", read_file(streamcheck.folder / "census/census--1.sql") +
                             "CREATE FUNCTION again(regclass) RETURNS int8 AS '$libdir/census', "
                             "'census_items' LANGUAGE C;\n");
  write("sql/census.sql", census_test + "SELECT census.again('people');\n");
  write("expected/census.out", " items \n-------\n   104\n(1 row)\n");
  patch_with(edited("items = 0", "items = 100", streamified_census));
  const Ran ran =
      run({"prewarm", "--tests", "census/sql/census.sql", "--cases", "1", "--io-method", "sync"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(ran.json()["tests"]["without_baseline"].dump(),
              testing::AllOf(HasSubstr("changes its expected output"),
                             HasSubstr("the baseline does not accept it")));
}

TEST_F(PgxsExtension, HasItsCrashTracedIntoThePatch) {
  const std::string source =
      edited("  read_stream_end(stream);", "  if (items > 0) *(volatile int *) NULL = 0;",
             streamified_census);
  patch_with(source);
  const Ran ran =
      run({"prewarm", "--tests", "census", "--cases", "1", "--io-method", "sync", "--fail-fast"});
  ASSERT_EQ(ran.status, 1) << ran;
  EXPECT_EQ(
      ran.json()["findings"][0]["backtrace"][0],
      fmt::format("census_items() at census.c:{}  <- changed line", line_with("volatile", source)));
}

TEST_F(PgxsExtension, IsToldWhereItAsksAStreamThatHasEnded) {
  // The second round would need a reset.
  const std::string source = edited(
      "  while ((buffer",
      "  for (int round = 0; round < 2; round++, range.last_exclusive = blocks)\n  while ((buffer",
      edited("{0, blocks}", "{0, 0}", streamified_census));
  patch_with(source);
  const Ran ran =
      run({"prewarm", "--tests", "census", "--cases", "1", "--io-method", "sync", "--fail-fast"});
  ASSERT_EQ(ran.status, 1) << ran;
  EXPECT_THAT(ran.json()["findings"][0]["where"][0].dump(),
              HasSubstr(fmt::format("asked again in census_items() at census.c:{}",
                                    line_with("while ((buffer", source))));
}

// As `prove` does.
TEST_F(PgxsExtension, IsWatchedInAServerThatACommandStarts) {
  patch_with(streamified_census);
  streamcheck.folder.write_script("own-server", R"sh(set -e
    data=$(mktemp -d); trap 'rm -r "$data"' EXIT
    export PGHOST=$data
    initdb -N -U postgres "$data" >/dev/null 2>&1
    postgres -D "$data" -F -h '' -k "$data" -c shared_preload_libraries=census 2>/dev/null &
    until psql -Xc '' 2>/dev/null; do kill -0 $!; done
    psql -Xqf census/sql/census.sql >/dev/null 2>&1
    kill -INT $!; wait)sh");
  permissions(streamcheck.tmpdir.path(), std::filesystem::perms::all);
  const Words as_nobody{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"};
  const Ran ran = streamcheck.run(Words{"exec", "--pg", "./patched", "--patch", "my.patch",
                                        "--io-method", "sync", "--json", "--"} +
                                  (geteuid() == 0 ? as_nobody : Words{}) + Words{"./own-server"});
  ASSERT_EQ(ran.status, 0) << ran;
  const nlohmann::json lines = ran.json()["patch"]["files"][0];
  EXPECT_EQ(lines["ran"], lines["changed"]) << ran;
}

}  // namespace
}  // namespace streamcheck
