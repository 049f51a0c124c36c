// CREATE DATABASE with STRATEGY WAL_LOG, the one caller of read_stream_begin_smgr_relation(). It
// copies the database that holds the fixture.
#include "framework/fixtures/due_effects.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/heap_table.h"

namespace streamcheck::targets::create_database {
namespace {

using namespace fixtures;

constexpr const char* definitions = R"sql(
  CREATE FUNCTION blocks_not_copied(regclass, database oid) RETURNS SETOF text
    LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_blocks_not_copied';
)sql";

Script script(const Case& tested) {
  return {.setup = Statements{{"DROP DATABASE IF EXISTS copy"}} + HeapTable(tested.fixture).setup(),
          .steps = {observe("create-database",
                            "CREATE DATABASE copy TEMPLATE postgres STRATEGY WAL_LOG")},
          .observations =
              {check("copy",
                     "SELECT blocks_not_copied('t', oid) FROM pg_database WHERE datname = 'copy'"),
               observe("drop-database", "DROP DATABASE copy")},
          .observations_after_error = {check("half-made-database",
                                             "SELECT FROM pg_database WHERE datname = 'copy'")},
          .effect = Effect::changes,
          .due = effects_of_a_bulk_read,
          .needs_sole_connection = true};
}

}  // namespace

Target target() {
  return {.name = "create-database",
          .summary = "CREATE DATABASE with STRATEGY WAL_LOG",
          .definitions = definitions,
          .relations = {"t"},
          .fixture = {relation_size("blocks", 0, 600),
                      choice("persistence", {"logged", "unlogged"}), flag("visibility_map")},
          .extent = HeapTable::extent,
          .script = script,
          .example = example_with({}),
          .callbacks = {"copy_storage_using_buffer_read_stream_next_block"}};
}

}  // namespace streamcheck::targets::create_database
