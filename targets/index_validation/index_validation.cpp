// CREATE INDEX CONCURRENTLY and REINDEX CONCURRENTLY. Validation must add what others wrote while
// the index was built, so afterwards the index must find exactly the table's rows.
#include <fmt/core.h>

#include "framework/evidence/runs.h"
#include "framework/fixtures/example.h"
#include "framework/fixtures/heap_table.h"
#include "framework/fixtures/removal.h"
#include "framework/fixtures/scan_under_way.h"
#include "framework/fixtures/writers.h"

namespace streamcheck::targets::index_validation {
namespace {

using namespace fixtures;

constexpr const char* definitions = R"sql(
CREATE FUNCTION rows_by_index(condition text) RETURNS SETOF tid LANGUAGE plpgsql AS $$
DECLARE
  query text = 'SELECT ctid FROM t WHERE ' || condition;
BEGIN
  IF plan_of('SET LOCAL enable_seqscan = off', query) !~ 'Index' THEN
    RAISE 'the planner cannot use the index';
  END IF;
  RETURN QUERY EXECUTE query;
END $$;
CREATE FUNCTION rows_by_table(condition text) RETURNS SETOF tid LANGUAGE plpgsql
  SET enable_seqscan = on SET enable_indexscan = off SET enable_bitmapscan = off AS $$
BEGIN
  RETURN QUERY EXECUTE 'SELECT ctid FROM t WHERE ' || condition;
END $$;
)sql";

constexpr const char* is_valid =
    "EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass('i') AND indisvalid)";

struct Index {
  std::string definition;  // with {} for CONCURRENTLY
  std::string all_rows;    // a condition that it can answer
  bool is_a_btree = true;
};

Index index_of(const std::string& kind) {
  const std::string all_keys =
      fmt::format("ARRAY(SELECT generate_series(0, {}))", HeapTable::key_count - 1);
  if (kind == "unique") return {"UNIQUE INDEX {} i ON t (key, id)", "key >= 0"};
  if (kind == "partial")
    return {"INDEX {} i ON t ((key + 1)) WHERE key % 3 > 0", "key + 1 > 0 AND key % 3 > 0"};
  if (kind == "hash")
    return {"INDEX {} i ON t USING hash (key)", "key = ANY (" + all_keys + ")", false};
  if (kind == "gin")
    return {"INDEX {} i ON t USING gin ((ARRAY[key]))", "ARRAY[key] && " + all_keys, false};
  if (kind == "brin")
    return {"INDEX {} i ON t USING brin (key) WITH (pages_per_range = 1)", "key >= 50", false};
  return {"INDEX {} i ON t (key)", "key >= 0"};
}

Statements index_matches_table(const Index& index) {
  const auto difference = [&](const char* label, const char* more, const char* fewer) {
    return check(label, fmt::format("SELECT rows_by_{1}('{0}') WHERE {3} EXCEPT ALL "
                                    "SELECT rows_by_{2}('{0}') WHERE {3}",
                                    index.all_rows, more, fewer, is_valid));
  };
  Statements checks{difference("row-not-indexed", "table", "index"),
                    difference("row-indexed-twice", "index", "table")};
  if (index.is_a_btree) {
    checks.push_back(check(
        "amcheck", fmt::format("SELECT WHERE CASE WHEN {} THEN bt_index_check(to_regclass('i'), "
                               "true)::text <> '' END",
                               is_valid)));
  }
  return checks;
}

Rows writers_between_phases(const Run& run) {
  const auto waited_for_a_writer = [](const TraceRecord& record) {
    return record.mark == Mark::turn && record.actor == 0 &&
           static_cast<TurnCause>(record.requested) == TurnCause::wait;
  };
  return run.had_a_writer && std::ranges::any_of(run.trace, waited_for_a_writer)
             ? Rows{"writer-between-phases"}
             : Rows{};
}

// The build visits each block once, so an event at a second visit falls into the validation.
Rows writers_in_phases(const Run& run) {
  Rows states;
  std::set<std::uint32_t> visited;
  bool is_validating = false;
  for (const TraceRecord& record : run.trace) {
    if (record.relation != 0 || record.actor != 0) continue;
    if (is_visit(record)) is_validating |= !visited.insert(record.block).second;
    if (record.mark == Mark::event)
      states.emplace_back(is_validating ? "event-in-the-validation" : "event-in-the-build");
  }
  return states;
}

Script script(const Case& tested) {
  const HeapTable table(tested.fixture);
  const Index index = index_of(tested.fixture.word("index"));
  const Removal updated("updated", tested.fixture, table.rows());
  const Removal dead("dead", tested.fixture, table.rows());
  const bool reindexes = tested.fixture.flag("reindex");
  const auto create = [&](const char* how) {
    return "CREATE " + fmt::format(fmt::runtime(index.definition), how);
  };

  Script script{.setup = table.setup(), .effect = Effect::changes};
  const auto add = [&](bool wanted, std::string sql) {
    if (wanted) script.setup.push_back({std::move(sql)});
  };
  add(true, "CREATE SEQUENCE new_ids INCREMENT -1");
  add(reindexes, create(""));
  add(updated.takes_any(), "UPDATE t SET filler = filler WHERE " + updated.condition());
  add(dead.takes_any(), dead.sql());
  add(tested.fixture.flag("small_memory"), "SET maintenance_work_mem = '64kB'");
  script.setup += as_if_half_scanned(tested.fixture);
  script.steps = {
      observe("build", reindexes ? "REINDEX INDEX CONCURRENTLY i" : create("CONCURRENTLY"))};
  // Validation need not scan the table, and the index is no reader that a writer could conflict
  // with.
  script.due = {.interrupt_checks = true};
  // A stream visits only the blocks that the index lacks, and needs no predicate lock for them.
  script.work_varies = Excuse::callback_sees_progress;
  script.observations_after_error = index_matches_table(index);
  script.observations =
      Statements{expect("one-valid-index",
                        "SELECT indisvalid FROM pg_index WHERE indrelid = 't'::regclass", {"t"})} +
      script.observations_after_error;
  script.states_of = [](const Run& run) {
    return writers_in_phases(run) + writers_between_phases(run);
  };
  return script;
}

Parameters chosen_rows() {
  return {among("one_in", {1, 2, 3, 17}).always(), among("from_percent", {0, 0, 40, 95})};
}

std::string condition_of(const Case& tested, const Values& values) {
  return fmt::format("id % {} = 0 AND abs(id) > {}", values.number("one_in"),
                     HeapTable(tested.fixture).rows() * values.number("from_percent") / 100);
}

std::string update_keys(const Case& tested, const Values& values) {
  return fmt::format("UPDATE t SET key = (key + 51) % {} WHERE {}", HeapTable::key_count,
                     condition_of(tested, values));
}

std::string insert_rows(const Case& tested, const Values& values) {
  const HeapTable table(tested.fixture);
  return fmt::format(
      "INSERT INTO t SELECT nextval('new_ids'), n % {}, repeat('x', {}) FROM generate_series(1, "
      "{}) n",
      HeapTable::key_count, 700 / table.rows_per_block,
      values.number("blocks") * table.rows_per_block);
}

// Validation would otherwise find in the cache all that it needs.
EventKind writer(std::string name, Parameters parameters,
                 const std::function<std::string(const Case&, const Values&)>& sql) {
  return {.name = std::move(name),
          .parameters = std::move(parameters),
          .races = true,
          .sql = [sql](const Case& tested, const Values& values) {
            return as_a_writer(sql(tested, values) + "; SELECT evict('t')");
          }};
}

std::vector<EventKind> writers() {
  const auto on_chosen_rows = [](const std::string& command) {
    return [command](const Case& tested, const Values& values) {
      return command + " WHERE " + condition_of(tested, values);
    };
  };
  return {writer("update", chosen_rows(), update_keys),
          writer("grow", {skewed("blocks", 1, 200).always()}, insert_rows),
          writer("hot-update", chosen_rows(), on_chosen_rows("UPDATE t SET filler = filler")),
          writer("delete", chosen_rows(), on_chosen_rows("DELETE FROM t"))};
}

// The next phase waits for its transaction, whose second half then runs.
ActorKind open_transaction() {
  const auto steps = [](const Case& tested, const Values& values) {
    return Statements{
        observe("begin", "BEGIN; " + as_a_writer(update_keys(tested, values)), Compare::ignored),
        observe("end",
                insert_rows(tested, values) + (values.flag("aborts") ? "; ROLLBACK" : "; COMMIT") +
                    "; SELECT evict('t')",
                Compare::ignored)};
  };
  return {"transaction", chosen_rows() + Parameters{skewed("blocks", 1, 50), flag("aborts")},
          Role::writes, steps, true};
}

Case example(Number scale) {
  return {.fixture = {{"blocks", example_blocks * scale}, {"dead_percent", Number{0}}},
          .events = {{"update", {{"block", example_blocks * scale / 2}}}}};
}

Case writers_in_every_phase() {
  Case tested = example(1);
  tested.fixture["reindex"] = true;
  tested.events.push_back({"hot-update", {{"block", Number{9}}, {"attempt", Number{2}}}});
  return tested;
}

Case transaction_across_a_phase() {
  return {.fixture = {{"blocks", example_blocks}},
          .actors = {{"transaction"}},
          .schedule = {{"block", {{"block", Number{9}}, {"to", Number{1}}}},
                       {"step", {{"actor", Number{1}}, {"step", Number{2}}}}}};
}

}  // namespace

Target target() {
  return {.name = "index-validation",
          .summary = "CREATE INDEX and REINDEX CONCURRENTLY, beside writers",
          .extensions = {"amcheck"},
          .definitions = definitions,
          .relations = {"t", "i", "i_ccnew"},
          .fixture =
              Parameters{
                  relation_size("blocks", 0, 300), among("rows_per_block", {1, 2, 7}),
                  choice("persistence", {"logged", "logged", "unlogged"}),
                  choice("index", {"btree", "unique", "partial", "hash", "gin", "brin"}).always(),
                  flag("reindex").always(), flag("small_memory"), scan_under_way()} +
              Removal::parameters("updated") + Removal::parameters("dead"),
          .events = writers(),
          .actors = {open_transaction()},
          .extent = HeapTable::extent,
          .script = script,
          .example = example,
          .rare_cases = {writers_in_every_phase(), transaction_across_a_phase(),
                         with_a_scan_under_way(example(1))},
          .callbacks = {"heapam_index_validate_scan_read_stream_next"},
          .due_states = {
              {"event-in-the-build"}, {"event-in-the-validation"}, {"writer-between-phases"}}};
}

}  // namespace streamcheck::targets::index_validation
