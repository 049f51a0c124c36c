// The workers that reload a list of blocks. Each step adds a range to that list, and the whole is
// loaded once. The trace shows what they did with `t`, and the pool what they did with the rest.
#include <fmt/format.h>

#include "framework/evidence/runs.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/heap_table.h"
#include "framework/model/cases/fixed_settings.h"
#include "framework/model/names.h"
#include "framework/schema/actors.h"

namespace streamcheck::targets::autoprewarm {
namespace {

using namespace fixtures;

constexpr const char* definitions = R"sql(
CREATE FUNCTION reload_blocks(list text) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_reload_blocks';
CREATE FUNCTION is_cached(database oid, tablespace oid, file oid, fork int, block int) RETURNS bool
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_is_cached';
)sql";

// In the order of their numbers. The last is no fork.
const std::vector<std::string> forks{"main", "fsm", "vm", "init", "invalid"};

// What each worker reads of the catalogs, with room to spare.
constexpr Number catalog_blocks = 300;

// The list is sorted by database and file, so these come before and after `t`. The databases 3 and
// 4000000000 do not exist, and `sure_blocks` is for a file whose size we cannot ask for.
constexpr const char* files = R"sql(
  CREATE TABLE files AS
  SELECT name, oid AS database, 1663::oid AS tablespace, pg_relation_filenode(name) AS file,
         name::regclass AS relation, 0 AS sure_blocks
  FROM unnest('{dropped,truncated,t,last}'::text[]) name, pg_database
  WHERE datname = current_database()
  UNION ALL VALUES
    ('other-database', 1::oid, 1663::oid, 'pg_description'::regclass::oid, NULL::regclass, 20),
    ('shared', 0, 1664, 'pg_shdescription'::regclass::oid, NULL, 1),
    ('early-dropped-database', 3, 1663, 16384, NULL, 0),
    ('late-dropped-database', 4000000000, 1663, 16384, NULL, 0);
  UPDATE files SET relation = NULL WHERE name = 'dropped')sql";

std::string small_table(const char* name) {
  return fmt::format(
      "CREATE TABLE {} WITH (fillfactor = 10) AS SELECT id, repeat('x', 700) FROM "
      "generate_series(1, 20) id",
      name);
}

Statements setup_of(const HeapTable& table) {
  return Statements{{small_table("dropped")}, {small_table("truncated")}} + table.setup() +
         Statements{{small_table("last")},
                    {files},
                    {"DROP TABLE dropped; DELETE FROM truncated WHERE id > 5"},
                    {"VACUUM truncated"}};
}

// Defines `list`, whose column `is_there` tells whether a block exists.
std::string with_list(const Entries& steps) {
  // The server cannot load an empty list.
  std::vector<std::string> ranges{"('dropped', 0, 0, 0, 1)"};
  if (!steps.empty()) ranges.clear();
  for (const auto& [kind, values] : steps) {
    const Number stride = values.number("stride");
    ranges.push_back(fmt::format("('{}', {}, {}, {}, {})", values.word("file"),
                                 position_of(forks, values.word("fork")), values.number("first"),
                                 values.number("first") + (values.number("count") - 1) * stride,
                                 stride));
  }
  return fmt::format(R"sql(
    WITH ranges AS MATERIALIZED (
      SELECT *, CASE WHEN relation IS NULL OR fork > 3 THEN (fork = 0)::int * sure_blocks
                     ELSE pg_relation_size(relation, (ARRAY['main', 'fsm', 'vm', 'init'])[fork + 1]) / 8192
                END AS blocks
      FROM (VALUES {}) ranges (name, fork, first, last, stride) JOIN files USING (name)
    ), list AS (
      SELECT DISTINCT name, database, tablespace, file, fork, block, block < blocks AS is_there
      FROM ranges, generate_series(first, last, stride) block
    ) )sql",
                     fmt::join(ranges, ", "));
}

// Shared relations are left to the worker of the first database, if that exists.
constexpr const char* blocks_not_loaded = R"sql(
  SELECT name, fork, block FROM list
  WHERE is_there AND name <> 't' AND NOT is_cached(database, tablespace, file, fork, block)
    AND (database <> 0
         OR (SELECT min(database) FROM list WHERE database <> 0) IN (SELECT oid FROM pg_database)))sql";

bool pool_has_room(const Case& tested) {
  Number needed = catalog_blocks + tested.fixture.number("blocks");
  for (const Entry& entry : tested.steps) needed += entry.values.number("count");
  for (const Entry& entry : tested.events + tested.actors)
    needed += entry.values.number_or("blocks", 0);
  return needed <= tested.settings.number_or("shared_buffers", default_pool_blocks);
}

Rows loaded_blocks(const Run& run) {
  Rows blocks;
  for (const TraceRecord& record : run.trace) {
    if (is_visit(record) && record.relation == 0 && record.actor == 0)
      blocks.push_back(std::to_string(record.block));
  }
  return blocks;
}

std::optional<Shortfall> wrong_blocks(const Run& run, bool may_stop, bool may_grow) {
  const Rows loaded = loaded_blocks(run);
  const auto [due, got] = std::ranges::mismatch(run.survey, loaded);
  if ((got == loaded.end() && (due == run.survey.end() || may_stop)) ||
      (may_grow && due == run.survey.end()))
    return {};
  const auto name = [](const Rows& blocks, Rows::const_iterator block) {
    return block == blocks.end() ? "no further block" : "block " + *block;
  };
  return Shortfall{"blocks",
                   fmt::format("after {} block(s) of t, {} was due, and {} was loaded",
                               got - loaded.begin(), name(run.survey, due), name(loaded, got))};
}

Rows states_of_list(const Case& tested) {
  Rows states;
  for (const auto& [kind, values] : tested.steps) {
    const std::string& file = values.word("file");
    const Number end =
        values.number("first") + (values.number("count") - 1) * values.number("stride") + 1;
    if (values.word("fork") != "main") {
      states.emplace_back("other-fork");
    } else if (file != "t") {
      states.push_back(file);
    } else if (end >= tested.fixture.number("blocks")) {
      states.emplace_back(end > tested.fixture.number("blocks") ? "past-the-end" : "to-the-end");
    }
  }
  return states;
}

Script script(const Case& tested) {
  const std::string list = with_list(tested.steps);
  const bool has_room = pool_has_room(tested);
  const bool may_grow = may_happen(tested, "grow");
  Script script{
      .setup = setup_of(HeapTable(tested.fixture)),
      .steps = {observe(
          "reload",
          list + "SELECT reload_blocks(format(E'<<%s>>\\n%s\\n', count(*), string_agg("
                 "concat_ws(',', database, tablespace, file, fork, block), E'\\n'))) FROM list")},
      .due = {.interrupt_checks = true, .maintenance = true, .ring = DueEffects::Ring::never},
      // Growth adds blocks to the end of each fork, so only the first is then known.
      .survey_query = list + fmt::format("SELECT block FROM list WHERE name = 't' AND is_there AND "
                                         "(fork = 0 OR NOT {}) ORDER BY fork, block",
                                         may_grow),
      .is_unique_in_the_cluster = true};
  if (has_room) {
    script.steps.push_back(check("blocks-not-loaded", list + blocks_not_loaded));
  } else {
    script.unchecked = "the workers may stop once the pool is full";
    script.work_varies = Excuse::parallel_workers;
  }
  // A patch may rightly give a relation up to a backend that waits for its lock.
  const bool may_stop = !has_room || may_happen(tested, "lock");
  script.expectation = [=](const Run& run) { return wrong_blocks(run, may_stop, may_grow); };
  script.states_of = [states = states_of_list(tested), has_room](const Run& run) {
    const bool has_stopped = !has_room && loaded_blocks(run).size() < run.survey.size();
    return has_stopped ? states + Rows{"pool-too-small"} : states;
  };
  return script;
}

EventKind lock() {
  return {
      .name = "lock", .races = true, .sql = [](const Case& /*tested*/, const Values& /*values*/) {
        return "BEGIN; LOCK t; COMMIT";
      }};
}

// The end of the pool or of a relation may fall on either side of the growth.
EventKind growth() {
  EventKind event = HeapTable::growth();
  event.races = true;
  return event;
}

Entry range_of(const char* file, Number count, const char* fork = "main") {
  return {"range", {{"file", file}, {"fork", fork}, {"count", count}}};
}

Case every_file() {
  Case tested{
      .fixture = {{"blocks", example_blocks}, {"visibility_map", true}},
      .steps = {range_of("t", example_blocks + 9), range_of("t", 3, "fsm"), range_of("t", 2, "vm"),
                range_of("t", 1, "init"), range_of("t", 1, "invalid")}};
  for (const char* file : {"dropped", "truncated", "last", "other-database", "shared",
                           "early-dropped-database", "late-dropped-database"})
    tested.steps.push_back(range_of(file, 20));
  return tested;
}

Case more_than_the_pool_holds() {
  return {.settings = {{"shared_buffers", Number{256}}},
          .fixture = {{"blocks", Number{300}}},
          .steps = {range_of("t", 300), range_of("last", 9)}};
}

}  // namespace

Target target() {
  const Action range{
      "range",
      {choice("file", {"t", "t", "t", "t", "t", "last", "dropped", "truncated", "other-database",
                       "shared", "early-dropped-database", "late-dropped-database"})
           .always(),
       choice("fork", {"main", "main", "main", "main", "main", "fsm", "vm", "init", "invalid"}),
       skewed("first", 0, 600), skewed("count", 1, 1000).always(), among("stride", {1, 1, 2, 7})},
      1,
      true};
  return {
      .name = "autoprewarm",
      .summary = "the autoprewarm workers, which reload a list of blocks",
      .extensions = {"pg_prewarm"},
      .definitions = definitions,
      .relations = {"t"},
      .fixture = {relation_size("blocks", 0, 600), choice("persistence", {"logged", "unlogged"}),
                  flag("visibility_map")},
      .steps = {range},
      .typical_steps = 6,
      .events = {growth(), lock()},
      .extent = HeapTable::extent,
      .script = script,
      .example =
          [](Number scale) { return example_with({range_of("t", example_blocks * scale)})(scale); },
      .rare_cases = {every_file(), more_than_the_pool_holds()},
      .callbacks = {"apw_read_stream_next_block"},
      .due_states = {{"dropped"},
                     {"truncated"},
                     {"other-database"},
                     {"shared"},
                     {"other-fork"},
                     {"to-the-end"},
                     {"past-the-end"},
                     {"pool-too-small"}}};
}

}  // namespace streamcheck::targets::autoprewarm
