// amcheck's checks of indexes. A sound index passes whichever blocks are read, so the fixture may
// damage one place: the check must then name it.
#include <fmt/core.h>

#include "framework/fixtures/example.h"
#include "framework/fixtures/heap_table.h"
#include "framework/fixtures/read_only_steps.h"
#include "framework/fixtures/removal.h"
#include "framework/schema/actors.h"

namespace streamcheck::targets::amcheck_index {
namespace {

using namespace fixtures;

// A failed read has the error code of a damaged index, but names a file.
constexpr const char* definitions = R"sql(
CREATE FUNCTION swap_entries(regclass, from_percent int) RETURNS void
  LANGUAGE c STRICT AS 'streamcheck_probe', 'streamcheck_swap_entries';
CREATE FUNCTION complaint_of(call text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE 'SELECT ' || call;
  RETURN 'none';
EXCEPTION WHEN data_corrupted OR index_corrupted THEN
  IF SQLERRM ~ 'base/[0-9]+/' THEN
    RAISE;
  END IF;
  RETURN coalesce('a row of block ' || substring(SQLERRM FROM '^heap tuple .([0-9]+),'), 'damage');
END $$;
)sql";

class CheckedIndexes {
 public:
  explicit CheckedIndexes(const Values& fixture)
      : table_(fixture),
        dead_("dead", fixture, table_.rows()),
        other_(fixture.word("other_index")),
        percent_(fixture.number("damage_percent")),
        lost_id_(std::max<Number>(1, table_.rows() * percent_ / 100)),
        lacks_a_row_(fixture.word("damage") == "missing-entry" && table_.rows() > 0 &&
                     !dead_.takes(lost_id_)),
        is_out_of_order_(fixture.word("damage") == "wrong-order" && table_.rows() > 1) {}

  [[nodiscard]] Script script(bool is_unique) const {
    Script script{.setup = table_.setup()};
    const auto add = [&](bool wanted, std::string sql) {
      if (wanted) script.setup.push_back({std::move(sql)});
    };
    const auto set_ready = [](bool is_ready) {
      return fmt::format("UPDATE pg_index SET indisready = {} WHERE indrelid = 't'::regclass",
                         is_ready);
    };
    add(true, fmt::format("CREATE {}INDEX i ON t (id, key) WITH (fillfactor = 10)",
                          is_unique ? "UNIQUE " : ""));
    add(other_ == "gin", "CREATE INDEX j ON t USING gin ((ARRAY[id, key]))");
    add(other_ == "brin", "CREATE INDEX j ON t USING brin (key) WITH (pages_per_range = 1)");
    add(dead_.takes_any(), dead_.sql());
    add(lacks_a_row_, set_ready(false));
    add(lacks_a_row_, fmt::format("UPDATE t SET key = -1 WHERE id + 0 = {}", lost_id_));
    add(lacks_a_row_, set_ready(true));
    // Prunes now, so that every run finds the same pages.
    add(true, "SELECT count(filler) FROM t");
    add(is_out_of_order_, fmt::format("SELECT swap_entries('i', {})", percent_));
    script.states_query = fmt::format(
        "SELECT '{}' UNION SELECT '{}-index-checked' WHERE to_regproc('{}') IS NOT NULL",
        lacks_a_row_       ? "missing-entry"
        : is_out_of_order_ ? "wrong-order"
                           : "sound-index",
        other_, other_check());
    return script;
  }

  [[nodiscard]] Statement check_btree(const Values& values) const {
    const bool reads_table = !values.flag("index_only");
    const std::string call =
        values.flag("parents")
            ? fmt::format("bt_index_parent_check(''i'', {}, {}, {})", reads_table,
                          values.flag("root_descend"), values.flag("check_unique"))
            : fmt::format("bt_index_check(''i'', {}, {})", reads_table,
                          values.flag("check_unique"));
    return expect(
        "btree", "SELECT complaint_of('" + call + "')",
        {is_out_of_order_              ? "damage"
         : lacks_a_row_ && reads_table ? fmt::format("a row of block {}", table_.block_of(lost_id_))
                                       : "none"});
  }

  // A build may lack the function. GIN's does not look at the table.
  [[nodiscard]] Statement check_other(const Values& values) const {
    const bool reads_table = other_ == "brin" && !values.flag("index_only");
    const std::string arguments = other_ == "brin" ? fmt::format(", true, {}", reads_table) : "";
    return check(other_,
                 fmt::format("SELECT complaint FROM (SELECT complaint_of('{0}(''j''{1})') "
                             "WHERE to_regproc('{0}') IS NOT NULL OFFSET 0) checked (complaint) "
                             "WHERE (complaint <> 'none') <> {2}",
                             other_check(), arguments, lacks_a_row_ && reads_table));
  }

  [[nodiscard]] std::string other_check() const { return other_ + "_index_check"; }
  [[nodiscard]] bool has_other() const { return other_ != "none"; }
  [[nodiscard]] bool is_out_of_order() const { return is_out_of_order_; }

 private:
  HeapTable table_;
  Removal dead_;
  std::string other_;
  Number percent_;
  Number lost_id_;
  bool lacks_a_row_;
  bool is_out_of_order_;
};

Script script(const Case& tested) {
  const CheckedIndexes indexes(tested.fixture);
  // Growth adds the same rows each time.
  Script script = indexes.script(tested.fixture.flag("unique") && !may_happen(tested, "grow"));
  script.due.interrupt_checks = true;
  if (indexes.has_other() && has_kind(tested.steps, "check-other"))
    script.optional_function = indexes.other_check();
  add_read_only_steps(script, tested, "t", [&](const Entry& step) {
    return step.kind == "check-other" && indexes.has_other() ? indexes.check_other(step.values)
                                                             : indexes.check_btree(step.values);
  });
  return script;
}

// An insertion into a page that is out of order may fail an assertion.
EventKind growth() {
  EventKind event = HeapTable::growth();
  event.races = true;
  event.sql = [sql = event.sql](const Case& tested, const Values& values) {
    return CheckedIndexes(tested.fixture).is_out_of_order() ? "" : sql(tested, values);
  };
  return event;
}

Case damaged_at_the_end(const char* damage, const char* other_index) {
  return {.fixture = {{"blocks", example_blocks},
                      {"rows_per_block", Number{7}},
                      {"other_index", other_index},
                      {"damage", damage},
                      {"damage_percent", Number{99}}},
          .steps = {{"check"}, {"check", {{"parents", true}}}, {"check-other"}}};
}

}  // namespace

Target target() {
  const Parameters how{flag("index_only"), flag("parents").always(), flag("root_descend"),
                       flag("check_unique")};
  return {
      .name = "amcheck-index",
      .summary = "amcheck on sound and damaged indexes, with heapallindexed",
      .extensions = {"amcheck"},
      .definitions = definitions,
      .relations = {"t", "i", "j"},
      .fixture =
          Parameters{
              relation_size("blocks", 0, 600), among("rows_per_block", {1, 2, 7}).always(),
              choice("persistence", {"logged", "logged", "unlogged", "temporary"}), flag("unique"),
              choice("other_index", {"none", "brin", "brin", "gin"}).always(),
              choice("damage", {"none", "missing-entry", "missing-entry", "wrong-order"}).always(),
              among("damage_percent", {0, 1, 30, 50, 80, 99, 100}).always()} +
          Removal::parameters("dead"),
      .steps = read_only_actions({{"check", how}, {"check-other", how}}),
      .typical_steps = 2,
      .events = {growth()},
      .extent = HeapTable::extent,
      .script = script,
      .example = example_with({{"check"}}, {{"damage", "none"}}),
      .rare_cases = {damaged_at_the_end("missing-entry", "brin"),
                     damaged_at_the_end("wrong-order", "gin")},
      .states = {"brin-index-checked", "gin-index-checked"},
      .due_states = {{"sound-index"}, {"missing-entry"}, {"wrong-order"}}};
}

}  // namespace streamcheck::targets::amcheck_index
