// CREATE DATABASE with STRATEGY WAL_LOG, the one caller of read_stream_begin_smgr_relation(). It
// copies the database that holds the fixture, or a copy of that to which no session is connected.
#include <fmt/core.h>

#include "framework/fixtures/due_effects.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/heap_table.h"

namespace streamcheck::targets::create_database {
namespace {

using namespace fixtures;

constexpr const char* definitions = R"sql(
  CREATE FUNCTION blocks_not_copied(regclass, database oid, after_a_crash bool) RETURNS SETOF text
    LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_blocks_not_copied';
)sql";

Statements setup(const Values& fixture) {
  // An unlogged index has a page in its init fork, which goes into WAL although no other does.
  Statements statements =
      Statements{{"DROP DATABASE IF EXISTS copy"}, {"DROP DATABASE IF EXISTS original"}} +
      HeapTable(fixture).setup() + Statements{{"CREATE INDEX i ON t (id)"}};
  if (fixture.flag("of_another_database"))
    statements.push_back({"CREATE DATABASE original TEMPLATE postgres STRATEGY FILE_COPY"});
  if (fixture.flag("crashes")) statements.push_back({"SELECT checkpoint()"});
  return statements;
}

Script script(const Case& tested) {
  const std::string original = tested.fixture.flag("of_another_database") ? "original" : "postgres";
  return {.setup = setup(tested.fixture),
          .steps = {observe("create-database",
                            "CREATE DATABASE copy TEMPLATE " + original + " STRATEGY WAL_LOG")},
          .observations =
              {check("copy",
                     fmt::format(
                         "SELECT relation, blocks_not_copied(relation, oid, {}) FROM pg_database, "
                         "unnest('{{t,i}}'::regclass[]) relation WHERE datname = 'copy'",
                         tested.fixture.flag("crashes"))),
               observe("drop-database", "DROP DATABASE copy")},
          .observations_after_error = {check("half-made-database",
                                             "SELECT FROM pg_database WHERE datname = 'copy'")},
          .effect = Effect::changes,
          .due = effects_of_a_bulk_read,
          .crashes_before_observing = tested.fixture.flag("crashes"),
          .needs_sole_connection = true};
}

std::vector<Case> rare_cases() {
  return {{.fixture = {{"blocks", Number{9}}, {"persistence", "unlogged"}, {"crashes", true}}},
          {.fixture = {{"blocks", Number{9}}, {"of_another_database", true}},
           .faults = {{"corrupt", {{"block", Number{5}}}}}}};
}

}  // namespace

Target target() {
  return {.name = "create-database",
          .summary = "CREATE DATABASE with STRATEGY WAL_LOG",
          .definitions = definitions,
          .relations = {"t"},
          .fixture = {relation_size("blocks", 0, 600),
                      choice("persistence", {"logged", "unlogged"}), flag("visibility_map"),
                      seldom_set("of_another_database"), seldom_set("crashes").in_c()},
          .extent = HeapTable::extent,
          .script = script,
          .example = example_with({}),
          .rare_cases = rare_cases(),
          .fixed_in_openings = {"of_another_database", "crashes"},
          .callbacks = {"copy_storage_using_buffer_read_stream_next_block"}};
}

}  // namespace streamcheck::targets::create_database
