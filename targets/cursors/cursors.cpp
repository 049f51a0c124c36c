// Up to dozens of open cursors of every kind, whose streams share one backend's pins.
#include <fmt/core.h>

#include "framework/fixtures/example.h"
#include "framework/fixtures/scan_program.h"
#include "framework/fixtures/walk_in_step.h"
#include "framework/sql/quoting.h"

namespace streamcheck::targets::cursors {
namespace {

using namespace fixtures;

constexpr Number max_cursors = 48;

constexpr const char* definitions = R"sql(
CREATE FUNCTION cursors_in_step(query text, length int, blocks int, rounds int, cold_percent int,
    pattern int) RETURNS TABLE (place int, id int) LANGUAGE plpgsql AS $$
DECLARE one refcursor; other refcursor; at_one int; at_other int; goal int; draw int := pattern;
BEGIN
  OPEN one SCROLL FOR EXECUTE query;
  OPEN other SCROLL FOR EXECUTE query;
  FOR round IN 1 .. rounds LOOP
    MOVE ABSOLUTE 0 IN one;
    MOVE ABSOLUTE 0 IN other;
    draw := hashint4(draw + round) & 1073741823;
    PERFORM evict_some('t', 0, 1 + draw % blocks, cold_percent, draw);
    goal := CASE WHEN round < rounds AND draw / 64 % 4 = 0 THEN draw / 256 % (length + 1) ELSE length + 1 END;
    at_one := 0;
    at_other := 0;
    WHILE least(at_one, at_other) < goal LOOP
      draw := hashint4(draw) & 1073741823;
      IF at_other = goal OR (at_one < goal AND draw % 10 < 5 + at_other - at_one) THEN
        FETCH one INTO id;
        at_one := at_one + 1;
        place := at_one;
      ELSE
        FETCH other INTO id;
        at_other := at_other + 1;
        place := at_other;
      END IF;
      RETURN NEXT;
    END LOOP;
  END LOOP;
  CLOSE one;
  CLOSE other;
END $$;
)sql";

// Over the table's first blocks, which only a TID range can keep to.
void add_in_step(ScanProgram& program, const HeapTable& table, const Values& values) {
  const Number blocks = values.number("length");
  const HeapScan scan =
      table.blocks <= blocks
          ? sequential_scan()
          : fixtures::tid_range_scan(
                table, with_defaults(tid_range_parameters(), {{"block_count", blocks}}));
  Rows rows;
  for (const Number id : program.ids_of(scan))
    rows.push_back(fmt::format("{}|{}", rows.size() + 1, id));
  const Number length = std::ssize(rows);
  rows.push_back(fmt::format("{}|\\N", length + 1));
  const std::string query =
      fmt::format("SELECT id FROM t WHERE ({}) AND sign(id) = 1", scan.condition);
  program.hold_reads();
  program.add(expect(
      "in-step",
      fmt::format("SELECT DISTINCT * FROM cursors_in_step({}, {}, {}, {}, {}, {})",
                  sql::quote_literal(query), length, blocks, affordable_rounds(values, length),
                  values.number("cold_percent"), values.number("pattern")),
      rows, Compare::unordered));
}

HeapScan scan_of(const HeapTable& table, const Values& values) {
  const std::string& kind = values.word("scan");
  if (kind == "tid-range") return fixtures::tid_range_scan(table, values);
  return kind == "bitmap" ? bitmap_scan(table, values) : sequential_scan();
}

// Each stops at another row, so that their streams pin different blocks. The furthest goes first,
// as the others' pinned blocks would be cache hits that shorten its look-ahead. With
// `start_together`, every stream begins while the others still hold few pins.
void open_many(ScanProgram& program, const HeapScan& scan, const Values& values) {
  const bool together = values.flag("start_together");
  for (Number cursor = 0; together && cursor < values.number("cursors"); ++cursor) {
    program.open(cursor, scan);
    program.fetch(cursor, 1);
  }
  for (Number cursor = values.number("cursors") - 1; cursor >= 0; --cursor) {
    if (!together) program.open(cursor, scan);
    if (values.flag("cold")) program.apply({"evict"});
    if (cursor > 0) program.fetch(cursor, cursor * values.number("rows_apart"), false);
    program.fetch(cursor, 1);
  }
}

Script script(const Case& tested) {
  const HeapTable table(tested.fixture);
  ScanProgram program(tested, sequential_scan());
  program.add_to_setup(bitmap_indexes(tested.steps));
  for (const Entry& step : tested.steps) {
    program.apply(step);
    if (step.kind == "in-step") add_in_step(program, table, step.values);
    if (!step.values.contains("scan")) continue;
    const HeapScan scan = scan_of(table, step.values);
    if (step.kind == "open") program.open(step.values.number("cursor"), scan);
    if (step.kind == "open-many") open_many(program, scan, step.values);
  }
  return program.script();
}

// Streams only compete for buffers where the table has room for them to lie apart.
Parameters fixture() {
  Parameters parameters = HeapTable::parameters(0, 0);
  parameters.front() = among("blocks", {0, 3, 20, 40, 130, 300, 600, 1000, 1100}).always();
  return parameters;
}

std::vector<Action> actions() {
  const Parameters cursor{skewed("cursor", 0, max_cursors - 1).always()};
  const Parameters scan = Parameters{choice("scan", {"sequential", "tid-range", "bitmap"})} +
                          tid_range_parameters() + bitmap_parameters();
  const Parameters many{among("cursors", {2, 3, 10, 20, 20, max_cursors, max_cursors}).always(),
                        among("rows_apart", {1, 3, 8, 16, 16, 20, 32, 70}).always(),
                        flag("start_together").always(), flag("cold").always()};
  return ScanProgram::actions(cursor) +
         std::vector<Action>{{"open", cursor + scan, 6, true},
                             {"open-many", many + scan, 5, true},
                             {"in-step", walk_in_step_parameters(), 2}};
}

// The stream begins at one end of the setting's range, and goes on at the other.
Case settings_raised_under_a_cursor() {
  const auto set = [](const char* name, Number value) {
    return Entry{"set", {{"name", name}, {"value", value}}};
  };
  return {.settings = {{"io_combine_limit", Number{1}}, {"effective_io_concurrency", Number{4}}},
          .fixture = {{"blocks", Number{130}}},
          .steps = {{"fetch", {{"count", Number{9}}}},
                    set("io_combine_limit", 128),
                    set("effective_io_concurrency", 1000),
                    {"fetch", {{"all", true}}}}};
}

}  // namespace

Target target() {
  return {.name = "cursors",
          .summary = "many open cursors on sequential, TID range and bitmap scans",
          .definitions = definitions,
          .relations = {"t", "t:toast"},
          .fixture = fixture(),
          .steps = actions(),
          .typical_steps = 12,
          .some_cases_have_a_ring = true,
          .share_of_time = 4,
          .events = {HeapTable::growth()},
          .actors = {HeapTable::truncation()},
          .extent = HeapTable::extent,
          .script = script,
          .example = example_with({{"fetch", {{"all", true}}}}),
          .rare_cases = {settings_raised_under_a_cursor()},
          .due_states = {{"combine-limit-raised"}}};
}

}  // namespace streamcheck::targets::cursors
