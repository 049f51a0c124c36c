// TID range scans: the sequential scan's stream with limits. They can start anywhere, so this is
// the target that reads across a segment boundary.
#include <fmt/core.h>

#include "framework/fixtures/example.h"
#include "framework/fixtures/scan_program.h"

namespace streamcheck::targets::tid_range_scan {
namespace {

using namespace fixtures;

HeapScan whole_table(const HeapTable& table) {
  return fixtures::tid_range_scan(
      table,
      with_defaults(tid_range_parameters(), {{"block_count", std::max<Number>(table.blocks, 1)}}));
}

// Each rescan has other limits than the one before.
void add_moving_range(ScanProgram& program, const HeapTable& table, const Values& values) {
  constexpr Number rescans = 3;
  const Number first = std::max(values.number("first_block"), table.first_block);
  const Number count = values.number("block_count");
  const Number stride = values.number("stride");
  Rows rows;
  for (Number block = first; block < first + rescans * stride; block += stride) {
    const Values range{{"first_block", block}, {"block_count", count}};
    for (const Number id : program.ids_of(
             fixtures::tid_range_scan(table, with_defaults(tid_range_parameters(), range)))) {
      rows.push_back(std::to_string(id));
    }
  }
  program.add(expect(
      "moving-range",
      fmt::format("SELECT id FROM generate_series({}, {}, {}) block, LATERAL (SELECT id FROM t "
                  "WHERE ctid > format('(%s,0)', block)::tid AND ctid < format('(%s,0)', block + "
                  "{})::tid AND id BETWEEN 1 AND {} OFFSET 0) scan",
                  first, first + (rescans - 1) * stride, stride, count, table.rows()),
      rows));
}

Script script(const Case& tested) {
  const HeapTable table(tested.fixture);
  ScanProgram program(tested, whole_table(table));
  for (const Entry& step : tested.steps) {
    if (step.kind == "moving-range") {
      add_moving_range(program, table, step.values);
    } else if (step.kind == "open") {
      program.open(0, fixtures::tid_range_scan(table, step.values));
    } else if (step.values.contains("first_block")) {
      program.apply_query(step, fixtures::tid_range_scan(table, step.values));
    } else {
      program.apply(step);
    }
  }
  return program.script();
}

std::vector<Action> own_actions() {
  return {{"open", tid_range_parameters(), 4, true},
          {"moving-range",
           {block("first_block"), skewed("block_count", 1, 200).always(),
            skewed("stride", 1, 100).always()},
           2}};
}

}  // namespace

Target target() {
  return {
      .name = "tid-range-scan",
      .summary = "TID range scans: limits, direction changes, segment boundaries",
      .relations = {"t", "t:toast"},
      .fixture = HeapTable::parameters(0, 600) + Parameters{HeapTable::segment_boundary()},
      .steps = ScanProgram::actions() + ScanProgram::query_actions(tid_range_parameters()) +
               own_actions(),
      .share_of_time = 2,
      .events = {HeapTable::growth()},
      .actors = {HeapTable::truncation()},
      .extent = HeapTable::extent,
      .script = script,
      .example =
          [](Number scale) {
            return Case{.fixture = {{"blocks", example_blocks * scale}},
                        .steps = {{"query", {{"block_count", example_blocks * scale}}}}};
          },
      .rare_cases =
          {ScanProgram::rare_case({{"block_count", example_blocks}}),
           {.fixture = {{"blocks", example_blocks}},
            .steps = {{"query", {{"first_block", Number{3}}, {"block_count", Number{9}}}}}},
           {.fixture = {{"blocks", example_blocks}},
            .steps = {{"parallel", {{"first_block", Number{13}}, {"block_count", Number{9}}}}}}},
      .callbacks = {"heap_scan_stream_read_next_serial"},
      // Its executor node puts a rescan off until the next read, so it never resets twice.
      .due_states = {{"rescan-before-first-read"}, {"left-early"}},
      .mutants = {{"tid-range-not-reset", "expected-result",
                   "a TID range scan changes direction without a reset of its stream",
                   MutantPlace::probe}}};
}

}  // namespace streamcheck::targets::tid_range_scan
