#include "tests/support/own_extension.h"

#include <fmt/format.h>

#include "framework/patch/diff.h"
#include "framework/patch/located_patch.h"
#include "framework/system/files.h"

namespace streamcheck {
namespace {

Install install_at(const std::string& choice) {
  return find_install(choice, [](const std::string&) {});
}

}  // namespace

const std::string tally_source = R"c(#include "postgres.h"
#include "access/relation.h"
#include "fmgr.h"
#include "storage/bufmgr.h"
#include "storage/read_stream.h"

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(count_blocks);
volatile int notes;

#define TOO_MANY 1000000
static const int weights[] = {
  1,
  2, /* in a table */
};

__attribute__((noinline)) void take_note(int number);
void take_note(int number) { notes += weights[number & 1]; }

static inline __attribute__((always_inline)) void let_go(Buffer buffer)
{
  ReleaseBuffer(buffer); /* inlined */
}

static BlockNumber next_block(ReadStream *stream, void *left, void *unused)
{
  return *(int *) left < 0 ? InvalidBlockNumber : --*(int *) left;
}

Datum count_blocks(PG_FUNCTION_ARGS)
{
  Relation table = relation_open(PG_GETARG_OID(0), AccessShareLock); /* before any read */
  int left = RelationGetNumberOfBlocks(table);
  ReadStream *stream = read_stream_begin_relation(0, NULL, table, MAIN_FORKNUM, next_block, &left,
                                                  0); /* its last line */
  Buffer buffer;
  int count = 0;

  while ((buffer = read_stream_next_buffer(stream, NULL)) != InvalidBuffer)
  {
    if (count++ == TOO_MANY) /* <b>never true</b> */
      take_note(count); /* out of reach */
    let_go(buffer);
  }
  take_note(1); /* without effect */
  elog(DEBUG5, "counted the blocks");
  read_stream_end(stream);
  relation_close(table, AccessShareLock);
  PG_RETURN_INT32(count);
}
)c";

int line_with(const std::string& part, const std::string& source) {
  EXPECT_THAT(source, testing::HasSubstr(part));
  return static_cast<int>(std::ranges::count(source.substr(0, source.find(part)), '\n')) + 1;
}

std::string edited(const std::string& old_part, const std::string& new_part, std::string source) {
  return source.replace(source.find(old_part), old_part.size(), new_part);
}

void OwnExtension::save(const std::string& source, const std::string& file) const {
  // The file system's own clock may not have ticked since the last install.
  last_write_time(streamcheck.folder.write(file, source),
                  std::filesystem::file_time_type::clock::now());
}

void OwnExtension::install(const std::string& name, const Words& flags,
                           const std::string& compiler) const {
  const Install stock = install_at(chosen_pg());
  std::filesystem::create_directories(streamcheck.folder / name / "lib");
  const Ran compiled = streamcheck.run_other(
      Words{compiler, "-shared", "-fPIC", "-I", stock.server_include_folder, "-idirafter",
            source_path("framework/probe/missing_headers"), "-idirafter", stock.include_folder,
            source_file, "-o", name + "/lib/tally.so"} +
      flags);
  ASSERT_EQ(compiled.status, 0) << compiled;
  streamcheck.folder.write_script(
      name + "/pg_config",
      fmt::format(
          R"(if [ "$1" = --pkglibdir ]; then echo "${{0%/*}}/lib"; else exec '{}' "$@"; fi)",
          stock.pg_config.string()));
}

void OwnExtension::write_diff(const std::string& before, const std::string& after,
                              const std::string& file, int context) const {
  streamcheck.folder.write("a/" + file, before);
  streamcheck.folder.write("b/" + file, after);
  streamcheck.folder.write(
      "my.patch",
      streamcheck.run_other({"diff", fmt::format("-U{}", context), "a/" + file, "b/" + file}).out);
}

void OwnExtension::patch_and_install(const std::string& after, const Words& flags,
                                     const std::string& before) const {
  if (!before.empty()) {
    save(before);
    install("base", flags);
  }
  save(after);
  install("patched", flags);
  write_diff(before, after);
  write_target();
}

void OwnExtension::touch_source() const {
  save(read_file(streamcheck.folder / source_file));
}

void OwnExtension::write_target(const std::string& table) const {
  streamcheck.folder.write(
      "tally.sql", fmt::format(R"(-- streamcheck: relations t
-- streamcheck: setup
CREATE {} t AS SELECT generate_series(1, 3000) id;
CREATE FUNCTION count_blocks(regclass) RETURNS int AS '{}' LANGUAGE C;
-- streamcheck: operation
SELECT count_blocks('t');
)",
                               table, (streamcheck.folder / "patched/lib/tally.so").string()));
}

Patch OwnExtension::located(const std::string& pg, const std::string& baseline) const {
  DiffSeries series;
  series.add(read_file(streamcheck.folder / "my.patch"), "my.patch");
  return locate_patch(
      series.files(), install_at(streamcheck.folder / pg),
      baseline.empty() ? std::nullopt : std::optional(install_at(streamcheck.folder / baseline)),
      false);
}

Ran OwnExtension::run_with(const Words& more, const std::string& pg) const {
  return streamcheck.run(Words{"run", "--pg", "./" + pg, "--seed", "1", "--json", "--no-corpus"} +
                         more);
}

Ran OwnExtension::run_tally(const Words& more) const {
  return run_with(Words{"tally.sql", "--patch", "my.patch", "--cases", "1"} + more);
}

}  // namespace streamcheck
