// Bitmap heap scans: exact and lossy pages in the per-buffer data, rescans, parallel workers, and
// a VACUUM that removes the dead rows which the bitmap still names.
#include <fmt/core.h>

#include "framework/fixtures/example.h"
#include "framework/fixtures/scan_program.h"
#include "framework/fixtures/side_effect_mutants.h"
#include "framework/schema/actors.h"

namespace streamcheck::targets::bitmap_heap_scan {
namespace {

using namespace fixtures;

// Needs no column of the table, which lets a server skip pages that it takes for all-visible.
void add_count(ScanProgram& program, const HeapScan& scan) {
  program.add(expect("count", fmt::format("SELECT count(*) FROM t WHERE {}", scan.condition),
                     {std::to_string(program.ids_of(scan).size())}));
}

bool adds_rows(const Case& tested) {
  return has_kind(tested.steps, "grow") || may_happen(tested, "grow");
}

Script script(const Case& tested) {
  const HeapTable table(tested.fixture);
  ScanProgram program(tested, bitmap_scan(table, with_defaults(bitmap_parameters(), {})));
  program.add_to_setup(bitmap_indexes(tested.steps));
  if (const Number rows = tested.fixture.number("dead_one_in"); rows > 0)
    program.delete_one_in(rows);
  // It locks the rows that it finds, unless they are dead or its transaction's own.
  if (tested.fixture.number("dead_one_in") == 0 && !adds_rows(tested))
    program.owe_predicate_locks();
  for (const Entry& step : tested.steps) {
    program.apply(step);
    if (!step.values.contains("first_key")) continue;
    const HeapScan scan = bitmap_scan(table, step.values);
    program.apply_query(step, scan);
    if (step.kind == "open") program.open(0, scan);
    // It could not leave out the rows that the model doesn't follow.
    if (step.kind == "count" && !adds_rows(tested)) add_count(program, scan);
  }
  return program.script();
}

EventKind concurrent_vacuum() {
  return {.name = "vacuum", .races = true, .sql = [](const Case& tested, const Values& /*values*/) {
            return HeapTable(tested.fixture).temporary()
                       ? ""
                       : "VACUUM (TRUNCATE false, INDEX_CLEANUP on) t";
          }};
}

}  // namespace

Target target() {
  return {
      .name = "bitmap-heap-scan",
      .summary = "bitmap heap scans: exact and lossy pages, rescans, a concurrent VACUUM",
      .relations = {"t", "t:toast"},
      .fixture = HeapTable::parameters(0, 1300) + Parameters{among("dead_one_in", {0, 1, 2, 5})},
      .steps = ScanProgram::actions() + ScanProgram::query_actions(bitmap_parameters()) +
               std::vector<Action>{{"open", bitmap_parameters(), 4, true},
                                   {"count", bitmap_parameters(), 4}},
      .typical_steps = 5,
      .events = {HeapTable::growth(), concurrent_vacuum()},
      .extent = HeapTable::extent,
      .script = script,
      .example = example_with({{"query", {{"key_count", Number{60}}}}}),
      .rare_cases =
          {ScanProgram::rare_case({}),
           // The new row is on a lossy page, since BRIN has no summary of that.
           ScanProgram::beside_a_writer({{"key_count", Number{1}}, {"lossy_blocks", Number{2}}}),
           {.fixture = {{"blocks", Number{40}}, {"rows_per_block", Number{3}}},
            .steps = {{"query", {{"rechecked", true}}}}},
           // Lossy pages with rows that do not match, between exact ones.
           {.fixture = {{"blocks", Number{40}}, {"rows_per_block", Number{7}}},
            .steps = {{"query",
                       {{"key_count", Number{30}},
                        {"lossy_block", Number{10}},
                        {"lossy_blocks", Number{5}},
                        {"lossy_margin", Number{4}}}}}},
           {.fixture = {{"blocks", Number{40}}},
            .steps = {{"parallel-rescans", {{"scanned_by", "workers"}, {"explained", true}}}}},
           // No row comes between its blocks.
           {.fixture = {{"blocks", Number{40}}, {"dead_one_in", Number{1}}}, .steps = {{"query"}}}},
      .callbacks = {"bitmapheap_stream_read_next"},
      .due_states = ScanProgram::due_states(),
      .mutants = {
          side_effect_mutant("widens-a-predicate-lock", "a bitmap scan locks its whole table"),
          side_effect_mutant("scan-claims-maintenance",
                             "a query's stream has the maintenance flag")}};
}

}  // namespace streamcheck::targets::bitmap_heap_scan
