// Up to dozens of open cursors of every kind, whose streams share one backend's pins.
#include "framework/fixtures/example.h"
#include "framework/fixtures/scan_program.h"

namespace streamcheck::targets::cursors {
namespace {

using namespace fixtures;

constexpr Number max_cursors = 48;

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
  ScanProgram program(table, sequential_scan());
  program.add_to_setup(bitmap_indexes());
  for (const Entry& step : tested.steps) {
    program.apply(step);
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
         std::vector<Action>{{"open", cursor + scan, 6, true}, {"open-many", many + scan, 5, true}};
}

}  // namespace

Target target() {
  return {.name = "cursors",
          .summary = "many open cursors on sequential, TID range and bitmap scans",
          .relations = {"t", "t:toast"},
          .fixture = fixture(),
          .steps = actions(),
          .typical_steps = 12,
          .some_cases_have_a_ring = true,
          .share_of_time = 4,
          .events = {HeapTable::growth()},
          .extent = HeapTable::extent,
          .script = script,
          .example = example_with({{"fetch", {{"all", true}}}})};
}

}  // namespace streamcheck::targets::cursors
